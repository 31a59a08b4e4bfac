import { open, readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { ifExists } from '../../platform/files';
import { asInteger, asRecord, asString, type JsonRecord } from '../json';
import { readRecords } from '../records';

/** One file of a thread. A rewind starts a further segment; the first has the thread's own id. */
export interface Rollout {
  path: string;
  thread: string;
  segment: string;
}

export interface Header {
  id?: string;
  cwd?: string;
  version?: string;
  forkedFrom?: string;
  /** `items` has the clean stream of items; `events` repeats messages as events; `bare` has only the model's side. */
  format: 'items' | 'events' | 'bare';
  /** The file whose start is this one's history. */
  base?: { segment: string; end: number };
  isSubagent: boolean;
  name?: string;
  /** Records before this ordinal are a subagent's copy of its parent's history. */
  firstOrdinal?: number;
}

const FOLDERS = ['sessions', 'archived_sessions'];
const NAME = /^rollout-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-([\w-]+?)(?:_([\w-]+))?\.jsonl$/;

export function rolloutAt(path: string): Rollout {
  const [, thread = '', segment = thread] = NAME.exec(basename(path)) ?? [];
  return { path, thread, segment };
}

/** Every rollout of a Codex home, oldest first within a thread. */
export const rolloutsIn = (home: string): Promise<Rollout[]> => list(FOLDERS.map((name) => join(home, name)));

/** The rollouts that a file can refer to: those of its Codex home or, for a copied file, of its folder. */
export function rolloutsAround(path: string): Promise<Rollout[]> {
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
    return [...entries.filter((name) => NAME.test(name)).map((name) => join(folder, name)), ...deeper.flat()];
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
    version: asString(meta.cli_version),
    forkedFrom: asString(meta.forked_from_id),
    format: isBare ? 'bare' : meta.history_mode === 'paginated' ? 'items' : 'events',
    base: segment !== undefined && end !== undefined ? { segment, end } : undefined,
    isSubagent: meta.thread_source === 'subagent' || 'subagent' in asRecord(meta.source),
    name: asString(meta.agent_path)?.split('/').pop() ?? asString(meta.agent_nickname),
    firstOrdinal: asInteger(meta.subagent_history_start_ordinal),
  };
}

export async function readHeader(path: string): Promise<Header> {
  const file = await open(path);
  try {
    for await (const [first] of readRecords(file, { unreadable: 0 }, { chunkBytes: 32 * 1024 }))
      return parseHeader(first?.record);
    return parseHeader();
  } finally {
    await file.close();
  }
}

/** The id of the first prompt past an offset: where the part that a rewind left behind begins. */
export async function firstPromptAfter(path: string, from: number): Promise<string | undefined> {
  const file = await open(path);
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
