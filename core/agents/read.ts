import { statSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Action } from '../platform/actions';
import { CairnError, isMissing, toCairnError } from '../platform/errors';
import { ifExists, lstatIfExists } from '../platform/files';
import { oneLine, plural } from '../platform/text';
import { isCompressed } from './bytes';
import { applyContentRules } from './content';
import { declared, declaredAgent } from './declared';
import { endsWithText, isInWorktree, readHead } from './files';
import { asRecord, asString, type JsonRecord } from './json';
import { jsonl, refuseOtherJson } from './jsonl';
import {
  newTally,
  type Growth,
  type Profile,
  type Scope,
  type SessionStore,
  type Tally,
  type Transcripts,
} from './profile';
import { AGENT_LABELS, agentName, profileOf, PROFILES } from './profiles';
import type { Agent, Session, SessionEvent, SessionKey, Spent } from './session';
import { foldUsage, isEvent } from './usage';

interface Format<Files = Transcripts> {
  agent: Agent;
  files: Files;
}

const PLAIN = { agent: 'jsonl', files: jsonl };
const NAMED_KINDS = 5;
const UPDATE = 'A newer Cairn may read this format.';

export interface Search extends Pick<Scope, 'workspaceStorage'> {
  /** Only the newest so many. */
  limit?: number | undefined;
  /** Only those that grew after this time. */
  since?: number | undefined;
  /** Only those whose id or whose transcript's path holds one of these. Most agents name the file for the Session. */
  named?: string[] | undefined;
  /** Transcript files that need not be opened, since the caller has their Sessions. */
  except?: ReadonlySet<string> | undefined;
}

export interface FoundSessions {
  /** Newest first. */
  sessions: Session[];
  warnings: string[];
  /** There may be more than `limit`. */
  more: boolean;
}

/** A Session that is not opened until its turn comes. */
interface Candidate {
  path: string;
  at: number;
  open: () => Promise<{ session?: Session; warning?: string } | undefined>;
}

/** Every agent's Sessions in a worktree. What cannot be read is a warning, and hides nothing else. */
export async function findSessions({
  limit = Infinity,
  since = -Infinity,
  named,
  except,
  ...scope
}: Scope & Search): Promise<FoundSessions> {
  const candidates: Candidate[] = [];
  const warnings = new Set<string>();
  const isNamed = (name: string) => named?.some((each) => name.includes(each)) !== false;
  for (const { name: agent, label, sessions } of PROFILES) {
    const warn = (error: unknown) => {
      // Agents delete old transcripts at any moment.
      if (isMissing(error)) return undefined;
      warnings.add(`Cannot read a Session of ${label}: ${toCairnError(error).message}`);
      return undefined;
    };
    if ('store' in sessions) {
      for (const found of (await (await sessions.store()).list(scope).catch(warn)) ?? []) {
        const open = () =>
          Promise.resolve(isInWorktree(scope.root, found.cwd ?? '') ? { session: { ...found, agent } } : {});
        if (isNamed(found.id)) candidates.push({ path: found.path, at: Date.parse(found.updatedAt), open });
      }
      continue;
    }
    const files = await sessions.files();
    for (const path of ((await files.locate(scope).catch(warn)) ?? []).filter(
      (each) => isNamed(each) && !except?.has(each),
    ))
      candidates.push({ path, at: lastWritten(path), open: () => examine({ agent, files }, path, scope).catch(warn) });
  }
  candidates.sort((a, b) => b.at - a.at || (a.path < b.path ? 1 : -1));
  const sessions = new Map<string, Session>();
  let more = false;
  for (const { at, open } of candidates) {
    if (at <= since || (more = sessions.size >= limit)) break;
    const { session, warning } = (await open()) ?? {};
    if (warning) warnings.add(warning);
    const key = `${session?.agent}/${session?.id}`;
    if (session && !sessions.has(key)) sessions.set(key, session);
  }
  return {
    sessions: [...sessions.values()].sort((a, b) => b.updatedAt.localeCompare(a.updatedAt)),
    warnings: [...warnings],
    more,
  };
}

/** Opening a file that cannot be looked at will say why. */
function lastWritten(path: string): number {
  try {
    return statSync(path).mtimeMs;
  } catch {
    return Date.now();
  }
}

/** What to tell the user after a read that met records of an unknown kind. */
export function formatWarning(session: Session, tally: Tally, eventCount: number): string | undefined {
  const unknown = Object.entries(tally.unknown).sort(([, a], [, b]) => b - a);
  if (unknown.length === 0) return undefined;
  const count = unknown.reduce((sum, [, each]) => sum + each, 0);
  const kinds = unknown.slice(0, NAMED_KINDS).map(([kind]) => kind);
  if (unknown.length > NAMED_KINDS) kinds.push('…');
  const outcome = eventCount === 0 ? 'No events were found.' : 'The rest was read.';
  return (
    `${writer(session.agent, session.version)} wrote ${plural(count, 'record')} that Cairn does not understand ` +
    `(${kinds.join(', ')}) in Session ${oneLine(session.id, 80)}. ${outcome} ${UPDATE}`
  );
}

async function examine(format: Format, path: string, scope: Scope): Promise<{ session?: Session; warning?: string }> {
  const head = await readHead(path);
  if (head.length === 0) return {};
  if (!format.files.recognizes(head) && !format.files.owns?.(path)) {
    const agent = writer(format.agent, guessVersion(head));
    return { warning: `${agent} wrote transcripts in a format that Cairn does not understand. ${UPDATE}` };
  }
  const session = await describeSession(format, path, head);
  if (!session) return {};
  if (session.cwd === undefined) return { warning: await checkFormat(session) };
  if (!isInWorktree(scope.root, session.cwd)) return {};
  // Without even a first prompt to name it by, the Session is either empty or not understood.
  return { session, warning: session.title === '' ? await checkFormat(session) : undefined };
}

async function checkFormat(session: Session): Promise<string | undefined> {
  const tally = newTally();
  for await (const events of readSession(session, undefined, tally))
    return formatWarning(session, tally, events.length);
  return formatWarning(session, tally, 0);
}

/** In a format that is not understood, any key that is named like a version is the best there is. */
function guessVersion(head: JsonRecord[]): string | undefined {
  const fields = head.flatMap((record) => [record, ...Object.values(record).map(asRecord)]).flatMap(Object.entries);
  return asString(fields.find(([key, value]) => /version$/i.test(key) && typeof value === 'string')?.[1]);
}

const writer = (agent: string, version: string | undefined) =>
  `${agentName(agent)} ${version ? oneLine(version, 40) : '(version unknown)'}`;

/** One read knows at least this many of its latest ids. Knowing all would make memory grow with the transcript. */
const REMEMBERED_IDS = 100_000;

async function storeOf(agent: Agent): Promise<SessionStore | undefined> {
  const sessions = profileOf(agent)?.sessions;
  return sessions && 'store' in sessions ? sessions.store() : undefined;
}

async function filesOf(agent: Agent): Promise<Transcripts | undefined> {
  const sessions = profileOf(agent)?.sessions;
  return sessions && 'files' in sessions ? sessions.files() : undefined;
}

/** The Session that a hook named. A transcript knows its agent and id better than the hook's payload did. */
export async function openSession(key: SessionKey): Promise<Session> {
  const store = await storeOf(key.agent);
  if (!store) return identifySession(key.path, key.agent);
  const session = await ifExists(store.find(key));
  if (!session) throw new CairnError('missing-transcript', `${key.path} has no Session ${key.id}.`);
  return { ...session, agent: key.agent };
}

/** Undefined for a Session that is gone, or not written yet. */
export async function growthOf(key: SessionKey): Promise<Growth | undefined> {
  const store = await storeOf(key.agent);
  if (store) return ifExists(store.growth(key));
  const stats = lstatIfExists(key.path);
  return stats && { at: Number(stats.mtimeMs), size: Number(stats.size) };
}

/** Whether the answer that ended a turn is written yet, as far as can be told. */
export async function endsWithAnswer(key: SessionKey, answer: string | undefined): Promise<boolean> {
  const store = await storeOf(key.agent);
  if (store) return store.endsWithAnswer?.(key, answer) ?? true;
  return answer ? endsWithText(key.path, answer) : ((await filesOf(key.agent))?.endsWithAnswer?.(key.path) ?? true);
}

/** Asking the `likely` agent first spares a hook the loading of the other parsers. */
async function formatOf(path: string, head: JsonRecord[], likely: Agent | undefined): Promise<Format | undefined> {
  const isLikely = ({ name }: Profile) => Number(name === likely);
  let owner: Format | undefined;
  for (const { name: agent } of PROFILES.toSorted((a, b) => isLikely(b) - isLikely(a))) {
    const files = await filesOf(agent);
    if (files?.recognizes(head)) return { agent, files };
    if (files?.owns?.(path)) owner ??= { agent, files };
  }
  return owner;
}

/** The Session that a transcript holds, whichever agent wrote it. Reads only the ends of the file. */
export async function identifySession(file: string, likely?: Agent): Promise<Session> {
  const path = resolve(file);
  const next: Action[] = [{ action: 'list-sessions' }];
  const stats = await ifExists(stat(path));
  if (!stats) throw new CairnError('missing-transcript', `${path} does not exist.`, { next });
  if (!stats.isFile()) {
    const kind = stats.isDirectory() ? 'a folder' : 'a pipe or device';
    throw new CairnError('not-a-transcript', `${path} is ${kind}, not a transcript file.`, { next });
  }
  const head = await readHead(path);
  const agent = declaredAgent(head);
  const own = agent === undefined || AGENT_LABELS.has(agent) ? undefined : { agent, files: declared };
  const format = own ?? (head.length > 0 ? await formatOf(path, head, likely) : undefined) ?? PLAIN;
  if (format === PLAIN && isCompressed(path)) throw noRecords(path, stats.size === 0);
  if (format === PLAIN) await refuseOtherJson(path, head.length > 0);
  if (head.length === 0) throw noRecords(path, stats.size === 0);
  const session = await describeSession(format, path, head);
  if (session) return session;
  throw new CairnError(
    'subagent-transcript',
    `${path} is a part of another ${agentName(format.agent)} Session, such as a subagent's log.`,
    { hint: 'Name the transcript of that Session, which includes this one.', next },
  );
}

async function describeSession(
  { agent, files }: Format<typeof jsonl>,
  path: string,
  head: JsonRecord[],
): Promise<Session | undefined> {
  const found = await files.describe(path, head);
  return found && { ...found, agent, path, updatedAt: (await stat(path)).mtime.toISOString() };
}

/**
 * Yields a Session's events after `position`, a batch at a time, and returns where to read on. They are not redacted.
 * `tally.restarted` can turn true at any batch; from then on the caller drops the events it has, by id.
 * Given `late`, events come with their tokens, and it receives those of an event that came before `position`.
 */
export async function* readSession(
  session: Session,
  position: unknown,
  tally: Tally,
  late?: Spent[],
): AsyncGenerator<SessionEvent[], unknown> {
  const reader =
    (await storeOf(session.agent)) ??
    (await filesOf(session.agent)) ??
    (session.agent === PLAIN.agent ? jsonl : declared);
  const batches = reader.read(session, position, tally);
  let [earlier, latest] = [new Set<string>(), new Set<string>()];
  const isNew = ({ id }: SessionEvent) => {
    if (latest.has(id) || earlier.has(id)) return false;
    if (latest.add(id).size >= REMEMBERED_IDS) [earlier, latest] = [latest, new Set()];
    return true;
  };
  const fold = late && foldUsage(late);
  try {
    for (;;) {
      const next = await batches.next();
      const batch = next.done ? fold?.rest() : (fold?.take(next.value, tally.restarted) ?? next.value.filter(isEvent));
      const events = batch?.filter(isNew).map(applyContentRules) ?? [];
      if (events.length > 0) yield events;
      if (next.done) return next.value;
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
