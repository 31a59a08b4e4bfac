import { isMissing, toCairnError } from '../platform/errors';
import { oneLine, plural } from '../platform/text';
import { isInWorktree } from './folders';
import { readHead } from './head';
import { asRecord, asString, type JsonRecord } from './json';
import { ADAPTERS } from './list';
import { newTally, type Adapter, type Scope, type Tally } from './profile';
import { describeSession, readSession } from './read';
import { agentName, type Session } from './session';

const NAMED_KINDS = 5;
const UPDATE = 'A newer Cairn may read this format.';

/** Every agent's Sessions in a worktree, newest first. What cannot be read is a warning, and hides nothing else. */
export async function findSessions(scope: Scope): Promise<{ sessions: Session[]; warnings: string[] }> {
  const found: Session[] = [];
  const warnings = new Set<string>();
  for (const adapter of ADAPTERS) {
    const warn = (error: unknown) => {
      // Agents delete old transcripts at any moment.
      if (isMissing(error)) return undefined;
      warnings.add(`Cannot read a ${agentName(adapter.agent)} Session: ${toCairnError(error).message}`);
      return undefined;
    };
    for (const path of (await adapter.locate(scope).catch(warn)) ?? []) {
      const { session, warning } = (await examine(adapter, path, scope).catch(warn)) ?? {};
      if (session) found.push(session);
      if (warning) warnings.add(warning);
    }
  }
  found.sort((a, b) => b.updatedAt.localeCompare(a.updatedAt) || b.path.localeCompare(a.path));
  const sessions = new Map<string, Session>();
  for (const session of found) {
    const key = `${session.agent}/${session.id}`;
    if (!sessions.has(key)) sessions.set(key, session);
  }
  return { sessions: [...sessions.values()], warnings: [...warnings] };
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

async function examine(adapter: Adapter, path: string, scope: Scope): Promise<{ session?: Session; warning?: string }> {
  const head = await readHead(path);
  if (!adapter.recognizes(head, path)) {
    if (head.length === 0) return {};
    const agent = writer(adapter.agent, guessVersion(head));
    return { warning: `${agent} wrote transcripts in a format that Cairn does not understand. ${UPDATE}` };
  }
  const session = await describeSession(adapter, path, head);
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
