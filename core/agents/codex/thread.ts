import { followFile, type FilePosition } from '../follow';
import { readHead } from '../head';
import { asRecord, asString } from '../json';
import type { Tally } from '../profile';
import { rewindEvent, type SessionEvent } from '../session';
import { subagentFiles, type SubagentPositions } from '../subagent-files';
import { rolloutParser } from './parser';
import { firstPromptAfter, readHeader, rolloutAt, rolloutsAround, type Rollout } from './rollouts';

export interface ThreadPosition {
  segment: string;
  file: FilePosition;
  lastId: string;
  subagents: SubagentPositions;
}

/** Reads a thread: the history it was forked from, then each of its files up to `path`, with its subagents. */
export async function* readThread(
  path: string,
  position: unknown,
  tally: Tally,
): AsyncGenerator<SessionEvent[], ThreadPosition> {
  // A file that had no header yet could not name its base.
  const saved = asRecord(asRecord(position).file).offset === 0 ? {} : asRecord(position);
  const chain = { last: asString(saved.lastId) ?? '' };
  let listing: Promise<Rollout[]> | undefined;
  const rollouts = () => (listing ??= rolloutsAround(path));

  const subagents = subagentFiles(
    saved.subagents,
    async (id) => {
      const found = (await rollouts()).find(({ segment }) => segment === id);
      if (!found) return undefined;
      const header = await readHeader(found.path);
      if (!header.isSubagent) return undefined;
      const parse = rolloutParser(header, { last: id });
      return {
        path: found.path,
        name: header.name ?? id,
        // No fork copies a subagent's file, so its offsets can stand in for the chain of ids.
        parse: (record, context) =>
          parse(record, context).map((event) =>
            header.format === 'items' || event.tool || !event.id ? event : { ...event, id: `${id}@${context.offset}` },
          ),
      };
    },
    tally,
  );

  async function* readFile(file: string, from: unknown, counts: Tally, to?: number) {
    const parse = rolloutParser(await readHeader(file), chain);
    return yield* subagents.weave(followFile(file, from, parse, counts, to));
  }

  async function* readBase(file: string, above: string[]): AsyncGenerator<SessionEvent[], void> {
    const { base } = await readHeader(file);
    if (!base) return;
    const found = (await rollouts()).find(({ segment }) => segment === base.segment);
    if (!found || above.includes(found.path)) {
      tally.unreadable++;
      return;
    }
    yield* readBase(found.path, [...above, found.path]);
    yield* readFile(found.path, undefined, tally, base.end);
  }

  const current = rolloutAt(path);
  const mayHaveEarlier = current.segment !== current.thread && saved.segment !== current.segment;
  const earlier = (mayHaveEarlier ? await rollouts() : []).filter(
    ({ thread, segment }) => thread === current.thread && (segment === thread || segment < current.segment),
  );
  const files = [...earlier, current];
  const known = files.findIndex(({ segment }) => segment === saved.segment);
  const [first = current, ...later] = files.slice(Math.max(known, 0));
  if (known < 0) {
    tally.restarted = true;
    yield* readBase(first.path, [first.path]);
  }
  let file = yield* readFile(first.path, known < 0 ? undefined : saved.file, tally);
  let reached = first.segment;
  for (const { path: next, segment } of later) {
    // Only its header says how far back the rewind went.
    if ((await readHead(next)).length === 0) break;
    reached = segment;
    const { id, base } = await readHeader(next);
    const left = (await rollouts()).find((each) => each.segment === base?.segment);
    const from = base && left && (await firstPromptAfter(left.path, base.end));
    // Without a base, the thread began again from nothing.
    const undoes = id && !base ? { after: '' } : { from, prompts: 1 };
    yield [rewindEvent(segment, undoes)];
    // The new file repeats nothing, so starting it is no restart of the Session.
    const counts = { ...tally, unreadable: 0 };
    file = yield* readFile(next, undefined, counts);
    tally.unreadable += counts.unreadable;
  }
  return { segment: reached, file, lastId: chain.last, subagents: yield* subagents.finish() };
}
