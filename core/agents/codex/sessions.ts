import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { ifExists } from '../../platform/files';
import { openBytes } from '../bytes';
import { followFile, readHead, readRecords, type FilePosition } from '../files';
import { asInteger, asRecord, asString, isRecord, type JsonRecord } from '../json';
import { subagentFiles, type SubagentPositions } from '../parsing';
import { newTally, type Tally, type Transcripts } from '../profile';
import { rewindEvent, type SessionEvent } from '../session';
import { rolloutParser, type Header } from './parser';
import { textOf } from './tools';

const TYPES = new Set<unknown>(['session_meta', 'response_item', 'event_msg', 'turn_context']);

export const transcriptsIn = (home: string): Transcripts => ({
  recognizes: (head) =>
    head.some(({ type, payload }) => TYPES.has(type) && isRecord(payload)) ||
    (parseHeader(head[0]).format === 'bare' && typeof head[0]?.id === 'string' && 'timestamp' in head[0]),

  async describe(path, head) {
    const { id, cwd, gitBranch, version, forkedFrom, isSubagent } = parseHeader(head[0]);
    if (isSubagent) return undefined;
    const named = /([^\\/]+?)(?:\.jsonl)?(?:\.zst)?$/.exec(path)?.[1] ?? '';
    return {
      id: id ?? named,
      cwd: cwd ?? cwdToldToModel(head),
      gitBranch,
      version,
      forkedFrom,
      title: await firstPrompt(path),
    };
  },

  async locate() {
    const rollouts = await rolloutsIn(home);
    return [...new Map(rollouts.map(({ thread, path }) => [thread, path])).values()];
  },

  read: (session, position, tally) => readThread(session.path, position, tally),
});

async function firstPrompt(path: string): Promise<string> {
  for await (const events of readThread(path, undefined, newTally()))
    return events.find(({ role }) => role === 'user')?.text ?? '';
  return '';
}

/** The earliest rollouts name their folder nowhere else. */
function cwdToldToModel(head: JsonRecord[]): string | undefined {
  const context = head.map(({ content }) => textOf(content)).find((text) => text.startsWith('<environment_context>'));
  return /(?:<cwd>|Current working directory: )([^<\n]+)/.exec(context ?? '')?.[1];
}

interface ThreadPosition {
  segment: string;
  file: FilePosition;
  lastId: string;
  subagents: SubagentPositions;
}

/** Reads a thread: the history it was forked from, then each of its files up to `path`, with its subagents. */
async function* readThread(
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

/** One file of a thread. A rewind starts a further segment; the first has the thread's own id. */
interface Rollout {
  path: string;
  thread: string;
  segment: string;
}

const FOLDERS = ['sessions', 'archived_sessions'];
const NAME = /^rollout-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-([\w-]+?)(?:_([\w-]+))?\.jsonl(?:\.zst)?$/;

function rolloutAt(path: string): Rollout {
  const [, thread = '', segment = thread] = NAME.exec(basename(path)) ?? [];
  return { path, thread, segment };
}

/** Every rollout of a Codex home, oldest first within a thread. */
const rolloutsIn = (home: string): Promise<Rollout[]> => list(FOLDERS.map((name) => join(home, name)));

/** The rollouts that a file can refer to: those of its Codex home or, for a copied file, of its folder. */
function rolloutsAround(path: string): Promise<Rollout[]> {
  for (let [folder, depth] = [dirname(path), 0]; depth <= 3; folder = dirname(folder), depth++) {
    if (FOLDERS.includes(basename(folder))) return rolloutsIn(dirname(folder));
  }
  return list([dirname(path)], 0);
}

async function list(folders: string[], depth = 3): Promise<Rollout[]> {
  const walk = async (folder: string, left: number): Promise<string[]> => {
    const entries = (await ifExists(readdir(folder))) ?? [];
    const below = left > 0 ? entries.filter((name) => /^\d+$/.test(name)) : [];
    const deeper = await Promise.all(below.map((name) => walk(join(folder, name), left - 1)));
    // While a rollout is compressed, or unpacked to be continued, both files are there, and the plain one counts.
    const names = new Set(entries.filter((name) => NAME.test(name)));
    for (const name of names) names.delete(`${name}.zst`);
    return [...[...names].map((name) => join(folder, name)), ...deeper.flat()];
  };
  const paths = (await Promise.all(folders.map((folder) => walk(folder, depth)))).flat();
  // Ids begin with the time in UTC, while the time in a name is local and can step back.
  const order = ({ thread, segment }: Rollout) => (segment === thread ? thread : `${thread}_${segment}`);
  return paths.map(rolloutAt).sort((a, b) => (order(a) < order(b) ? -1 : 1));
}

export function parseHeader(first: JsonRecord = {}): Header {
  const meta = first.type === 'session_meta' ? asRecord(first.payload) : first;
  const base = asRecord(meta.history_base);
  const [segment, end] = [asString(base.thread_id), asInteger(base.end_byte_offset)];
  const isBare = first.type === undefined && 'instructions' in first;
  return {
    id: asString(meta.id),
    cwd: asString(meta.cwd),
    gitBranch: asString(asRecord(meta.git).branch),
    version: asString(meta.cli_version),
    forkedFrom: asString(meta.forked_from_id),
    format: isBare ? 'bare' : meta.history_mode === 'paginated' ? 'items' : 'events',
    base: segment !== undefined && end !== undefined ? { segment, end } : undefined,
    isSubagent: meta.thread_source === 'subagent' || 'subagent' in asRecord(meta.source),
    name: asString(meta.agent_path)?.split('/').pop() ?? asString(meta.agent_nickname),
    firstOrdinal: asInteger(meta.subagent_history_start_ordinal),
  };
}

async function readHeader(path: string): Promise<Header> {
  const file = await openBytes(path);
  try {
    for await (const [first] of readRecords(file, { unreadable: 0 }, { chunkBytes: 32 * 1024 }))
      return parseHeader(first?.record);
    return parseHeader();
  } finally {
    await file.close();
  }
}

/** The id of the first prompt past an offset: where the part that a rewind left behind begins. */
async function firstPromptAfter(path: string, from: number): Promise<string | undefined> {
  const file = await openBytes(path);
  try {
    for await (const batch of readRecords(file, { unreadable: 0 }, { from: Math.max(0, from) })) {
      const items = batch.map(({ record }) => asRecord(asRecord(record.payload).item));
      const prompt = items.find(({ type }) => type === 'UserMessage');
      if (prompt) return asString(prompt.id);
    }
    return undefined;
  } finally {
    await file.close();
  }
}
