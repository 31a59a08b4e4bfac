import { readFile, stat } from 'node:fs/promises';
import { CairnError } from '../platform/errors';
import { ifExists } from '../platform/files';
import { shortHash } from '../platform/hash';
import { formatBytes } from '../platform/text';
import { followFile, MAX_LINE_BYTES, type RecordContext, type RecordParser } from './files';
import { asInteger, asRecord, parseRecord, type JsonRecord } from './json';
import { newTally, type Tally } from './profile';
import { carrierOf } from './replies';
import type { SessionEvent } from './session';
import { isEvent } from './usage';

export type Tool = NonNullable<SessionEvent['tool']>;

const MAX_OPEN = 200;

/** Pairs a result with its call, also when the call came in an earlier read. */
export function openCalls() {
  const calls = new Map<string, Tool>();
  return {
    open(tool: Tool, context: RecordContext): Tool {
      if (tool.callId === undefined) return tool;
      calls.set(tool.callId, tool);
      context.retain(tool.callId);
      if (calls.size > MAX_OPEN) calls.delete(calls.keys().next().value ?? '');
      return tool;
    },
    /** What the result repeats of its call. */
    close(callId: string | undefined, context: RecordContext): Tool {
      const { name = 'unknown', command, paths } = calls.get(callId ?? '') ?? {};
      calls.delete(callId ?? '');
      context.release(callId ?? '');
      return { name, callId, command, paths };
    },
  };
}

const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm;

/** The files that an `apply_patch` call names. Several agents offer that tool. */
export const patchedPaths = (patch: string): string[] =>
  [...patch.matchAll(PATCHED_FILE)].map(([, path = '']) => path.trim());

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
export const delegated = (event: SessionEvent, subagent: string): SessionEvent => ({
  ...event,
  role: event.role === 'user' && !event.midTurn ? 'system' : event.role,
  subagent,
});

/** Where to read on in a transcript that its agent rewrites, where offsets mean nothing. */
export interface EventPosition {
  count: number;
  /** A hash of the ids of those events. */
  check: string;
}

const BATCH = 500;

/** A transcript that is one JSON document. Undefined if it is damaged, or caught while being written. */
export async function readDocument(path: string): Promise<JsonRecord | undefined> {
  if ((await stat(path)).size > MAX_LINE_BYTES) {
    throw new CairnError('too-large', `${path} is one JSON document of more than ${formatBytes(MAX_LINE_BYTES)}.`, {
      hint: 'Continue the Session in a current version of its agent, which writes JSON Lines.',
    });
  }
  return parseRecord(await readFile(path));
}

/** A reply goes with the event that carried it, so a position means the same to versions that do not tell it apart. */
export const countedIn = (events: SessionEvent[]): SessionEvent[] =>
  events.filter((event) => isEvent(event) && carrierOf(event.id) === event.id);

/** Yields those of a whole Session's events that come after `position`. */
export function* eventsAfter(
  events: SessionEvent[],
  position: unknown,
  tally: Tally,
  checkOf = (ids: string[]) => shortHash(JSON.stringify(ids)),
): Generator<SessionEvent[], EventPosition> {
  const counted = countedIn(events);
  const checkAt = (count: number) => checkOf(counted.slice(0, count).map(({ id }) => id));
  const { count, check } = asRecord(position);
  const known = Math.max(0, asInteger(count) ?? 0);
  const fits = known <= counted.length && check === checkAt(known);
  if (!fits) tally.restarted = true;
  const next = counted[fits ? known : 0];
  for (let at = next ? events.indexOf(next) : Infinity; at < events.length; at += BATCH)
    yield events.slice(at, at + BATCH);
  // A file caught in mid-write holds less than was read before. Stepping back would later repeat those events unannounced.
  if (known > counted.length && typeof check === 'string') return { count: known, check };
  return { count: counted.length, check: checkAt(counted.length) };
}
