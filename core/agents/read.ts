import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { CairnError } from '../platform/errors';
import { ifExists } from '../platform/files';
import { applyContentRules } from './content';
import { readHead } from './head';
import type { JsonRecord } from './json';
import { jsonl } from './jsonl';
import { ADAPTERS } from './list';
import { refuseOtherJson } from './plain-layout';
import type { Adapter, Tally } from './profile';
import { agentName, type Session, type SessionEvent } from './session';

/** One read knows at least this many of its latest ids. Knowing all would make memory grow with the transcript. */
const REMEMBERED_IDS = 100_000;

/** The Session that a transcript holds, whichever agent wrote it. Reads only the ends of the file. */
export async function identifySession(file: string): Promise<Session> {
  const path = resolve(file);
  const hint = '`cairn sessions` lists the transcripts of this repository.';
  const stats = await ifExists(stat(path));
  if (!stats) throw new CairnError('missing-transcript', `${path} does not exist.`, { hint });
  if (!stats.isFile()) {
    const kind = stats.isDirectory() ? 'a folder' : 'a pipe or device';
    throw new CairnError('not-a-transcript', `${path} is ${kind}, not a transcript file.`, { hint });
  }
  const head = await readHead(path);
  const adapter = ADAPTERS.find((each) => each.recognizes(head, path)) ?? jsonl;
  if (adapter === jsonl) await refuseOtherJson(path, head.length > 0);
  if (head.length === 0 && adapter === jsonl) throw noRecords(path, stats.size === 0);
  const session = await describeSession(adapter, path, head);
  if (session) return session;
  throw new CairnError(
    'subagent-transcript',
    `${path} is a part of another ${agentName(adapter.agent)} Session, such as a subagent's log.`,
    { hint: 'Name the transcript of that Session, which includes this one. `cairn sessions` lists them.' },
  );
}

export async function describeSession(
  adapter: Adapter,
  path: string,
  head: JsonRecord[],
): Promise<Session | undefined> {
  const found = await adapter.describe(path, head);
  return found && { ...found, agent: adapter.agent, path, updatedAt: (await stat(path)).mtime.toISOString() };
}

/**
 * Yields a Session's events after `position`, a batch at a time, and returns where to read on. They are not redacted.
 * `tally.restarted` can turn true at any batch; from then on the caller drops the events it has, by id.
 */
export async function* readSession(
  session: Session,
  position: unknown,
  tally: Tally,
): AsyncGenerator<SessionEvent[], unknown> {
  const adapter = ADAPTERS.find(({ agent }) => agent === session.agent) ?? jsonl;
  const batches = adapter.read(session, position, tally);
  let [earlier, latest] = [new Set<string>(), new Set<string>()];
  const isNew = ({ id }: SessionEvent) => {
    if (latest.has(id) || earlier.has(id)) return false;
    if (latest.add(id).size >= REMEMBERED_IDS) [earlier, latest] = [latest, new Set()];
    return true;
  };
  try {
    for (;;) {
      const next = await batches.next();
      if (next.done) return next.value;
      const events = next.value.filter(isNew).map(applyContentRules);
      if (events.length > 0) yield events;
    }
  } finally {
    await batches.return(undefined);
  }
}

function noRecords(path: string, isEmpty: boolean): CairnError {
  return new CairnError(
    'empty-transcript',
    isEmpty ? `${path} is empty.` : `${path} has no line that is a JSON object.`,
    {
      hint: "Give an agent's transcript, or UTF-8 text with one JSON object on each line.",
    },
  );
}
