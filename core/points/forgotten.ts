import type { JsonRecord } from '../agents/json';
import type { Session } from '../agents/session';
import type { Repo } from '../git/repo';
import { shortHash } from '../platform/hash';
import type { State } from '../state/declarations';
import { stateFile, withStateLock } from '../state/store';
import { cleanTitle, storedId } from './encode';

export type Forgotten = State<'forgotten'>;
export type Tombstones = State<'tombstones'>;

const union = (known: string[] = [], added: string[] = []) => [...new Set([...known, ...added])];

export const readForgotten = (repo: Repo): Forgotten =>
  stateFile(repo, 'forgotten').read() ?? { sessions: [], events: [] };

export const addForgotten = (repo: Repo, { sessions, events }: Partial<Forgotten>): Promise<void> =>
  stateFile(repo, 'forgotten').update((known) => ({
    sessions: union(known?.sessions, sessions),
    events: union(known?.events, events),
  }));

export const FORGOTTEN = '[forgotten]';

const tombstone = (...parts: unknown[]) => shortHash(JSON.stringify(parts));

/** A fork's copy has the same id and text. Another Session's event that merely has the same id does not. */
export const eventTombstone = (event: JsonRecord | undefined, line: Buffer): string =>
  event ? tombstone(event['id'], event['text']) : tombstone(line.toString().trim());

export const sessionTitleTombstone = (session: string, title: string): string => tombstone(session, title);

/** Covers whatever the agent calls a Session, since it makes that name from the first prompt. */
export const anyTitleTombstone = (session: string): string => tombstone(session);

/** Held by whoever rewrites Points, or moves a branch to Points that may need rewriting. */
export const withForgetLock = <T>(repo: Repo, action: () => Promise<T>): Promise<T> =>
  withStateLock(repo, ['forget'], action);

/** Undefined if nothing was ever forgotten. */
export const readTombstones = (repo: Repo): Tombstones | undefined => stateFile(repo, 'tombstones').read();

/** Returns all the tombstones there are now. */
export async function addTombstones(repo: Repo, added: Tombstones): Promise<Tombstones> {
  const known = readTombstones(repo);
  const tombstones = {
    sessions: union(known?.sessions, added.sessions),
    events: union(known?.events, added.events),
    quotations: union(known?.quotations, added.quotations),
    titles: union(known?.titles, added.titles),
    attachments: union(known?.attachments, added.attachments),
  };
  await stateFile(repo, 'tombstones').write(tombstones);
  return tombstones;
}

/** For each Point that was replaced, the one that stands in its place now. */
export const readReplacements = (repo: Repo): Map<string, string> => new Map(stateFile(repo, 'replacements').read());

export async function addReplacements(repo: Repo, added: Map<string, string>): Promise<void> {
  const known = [...readReplacements(repo)].map(([old, id]) => [old, added.get(id) ?? id] as const);
  await stateFile(repo, 'replacements').write([...new Map([...known, ...added])]);
}

/** A Session's title comes from its transcript, which still holds a prompt that was forgotten. */
export function withoutForgottenTitles(repo: Repo, sessions: Session[]): Session[] {
  if (stateFile(repo, 'tombstones').isUnusable()) return sessions.map((session) => ({ ...session, title: FORGOTTEN }));
  const tombstones = readTombstones(repo);
  if (!tombstones) return sessions;
  const titles = new Set(tombstones.titles);
  return sessions.map((session) => {
    const { agent, id, forkedFrom = id } = session;
    // A fork begins with its origin's prompt.
    const isForgotten = [id, forkedFrom]
      .map((each) => `${agent}/${storedId(each)}`)
      .some(
        (key) =>
          tombstones.sessions.includes(key) ||
          titles.has(anyTitleTombstone(key)) ||
          titles.has(sessionTitleTombstone(key, cleanTitle(session.title))),
      );
    return isForgotten ? { ...session, title: FORGOTTEN } : session;
  });
}
