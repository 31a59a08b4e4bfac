import { stat } from 'node:fs/promises';
import { ifExists } from '../platform/files';
import { followFile, type RecordParser } from './follow';
import { asRecord } from './json';
import { newTally, type Tally } from './profile';
import type { SessionEvent } from './session';

/** Where to read on in each subagent's file, by the subagent's id. */
export type SubagentPositions = Record<string, unknown>;

type Opener = (id: string) => Promise<{ path: string; name: string; parse: RecordParser } | undefined>;
type Batches<Position> = AsyncGenerator<SessionEvent[], Position>;

/** Ids become parts of paths. */
const SAFE_ID = /^[a-z\d][\w-]{0,99}$/i;

/** What a parser returns in the place where a subagent's events belong. */
export const subagentLink = (id: unknown): SessionEvent[] =>
  typeof id === 'string' ? [{ id: '', role: 'system', type: 'other', text: '', subagent: id }] : [];

/** Weaves the files of subagents into their parent's events. */
export function subagentFiles(saved: unknown, open: Opener, tally: Tally) {
  const positions = new Map(Object.entries(asRecord(saved)).filter(([id]) => SAFE_ID.test(id)));
  const visited = new Set<string>();

  async function* weave<Position>(batches: Batches<Position>, name?: string): Batches<Position> {
    try {
      for (;;) {
        const next = await batches.next();
        if (next.done) return next.value;
        let run: SessionEvent[] = [];
        for (const event of next.value) {
          if (event.id !== '') {
            run.push(name === undefined ? event : delegated(event, name));
            continue;
          }
          if (run.length > 0) yield run;
          run = [];
          yield* readOn(event.subagent ?? '');
        }
        if (run.length > 0) yield run;
      }
    } finally {
      // Closes the file when the caller stops early.
      await batches.return(undefined as Position);
    }
  }

  async function* readOn(id: string): Batches<void> {
    if (!SAFE_ID.test(id) || visited.has(id)) return;
    visited.add(id);
    const position = positions.get(id) ?? null;
    // Kept even if the file does not exist yet, so that the next read looks again.
    positions.set(id, position);
    const file = await open(id);
    const size = file && (await ifExists(stat(file.path)))?.size;
    if (!file || size === undefined || size === asRecord(position).offset) return;
    // A first read of this file repeats nothing, so it must not count as a restart of the Session.
    const own = position === null ? { ...newTally(), unknown: tally.unknown } : tally;
    positions.set(id, yield* weave(followFile(file.path, position, file.parse, own), file.name));
    if (own !== tally) tally.unreadable += own.unreadable;
  }

  /** Reads what subagents that started earlier have written since. */
  async function* finish(): Batches<SubagentPositions> {
    for (const id of positions.keys()) yield* readOn(id);
    return Object.fromEntries(positions);
  }

  return { weave, finish };
}

/** A subagent's prompts come from its parent, not from a person. */
const delegated = (event: SessionEvent, subagent: string): SessionEvent => ({
  ...event,
  role: event.role === 'user' ? 'system' : event.role,
  subagent,
});
