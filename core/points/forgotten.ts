import type { JsonRecord } from '../agents/json';
import type { Session } from '../agents/session';
import { sharedPath, type Repo } from '../git/repo';
import { readState, writeState } from '../platform/files';
import { shortHash } from '../platform/hash';
import { withLock } from '../platform/lock';
import { cleanTitle, storedId } from './encode';

/** What `forget` removed, so that it is never imported again. It holds ids only. */
export interface Forgotten {
  /** `<agent>/<session id>` */
  sessions: string[];
  /** `<agent>/<event id>`. A fork has the same event ids, so this covers forks too. */
  events: string[];
}

const path = (repo: Repo) => sharedPath(repo, 'forgotten.json');

export async function readForgotten(repo: Repo): Promise<Forgotten> {
  return { sessions: [], events: [], ...(await readState<Forgotten>(path(repo))) };
}

export function addForgotten(repo: Repo, { sessions = [], events = [] }: Partial<Forgotten>): Promise<void> {
  return withLock(`${path(repo)}.lock`, async () => {
    const known = await readForgotten(repo);
    const union = (a: string[], b: string[]) => [...new Set([...a, ...b])];
    await writeState(path(repo), {
      ...known,
      sessions: union(known.sessions, sessions),
      events: union(known.events, events),
    });
  });
}

// Kept apart from the ids in forgotten.json, which every save reads.

/** Recognises what was forgotten, in any Point, without holding its text. */
export interface Tombstones {
  /** `<agent>/<session id>` */
  sessions: string[];
  events: string[];
  titles: string[];
  /** Object ids of what a Point holds besides its manifest and events. */
  attachments: string[];
}

export const FORGOTTEN = '[forgotten]';

const tombstonesPath = (repo: Repo) => sharedPath(repo, 'forget', 'marks.json');
const replacementsPath = (repo: Repo) => sharedPath(repo, 'forget', 'replacements.json');

const tombstone = (...parts: unknown[]) => shortHash(JSON.stringify(parts));

/** A fork's copy has the same id and text. Another Session's event that merely has the same id does not. */
export const eventTombstone = (event: JsonRecord | undefined, line: Buffer): string =>
  event ? tombstone(event['id'], event['text']) : tombstone(line.toString().trim());

export const sessionTitleTombstone = (session: string, title: string): string => tombstone(session, title);

/** Held by whoever rewrites Points, or moves a branch to Points that may need rewriting. */
export const withForgetLock = <T>(repo: Repo, action: () => Promise<T>): Promise<T> =>
  withLock(sharedPath(repo, 'forget.lock'), action);

/** Undefined if nothing was ever forgotten. */
export const readTombstones = (repo: Repo): Promise<Tombstones | undefined> =>
  readState<Tombstones>(tombstonesPath(repo));

/** Returns all the tombstones there are now. */
export async function addTombstones(repo: Repo, added: Tombstones): Promise<Tombstones> {
  const known = await readTombstones(repo);
  const union = (key: keyof Tombstones) => [...new Set([...(known?.[key] ?? []), ...added[key]])];
  const tombstones = {
    sessions: union('sessions'),
    events: union('events'),
    titles: union('titles'),
    attachments: union('attachments'),
  };
  await writeState(tombstonesPath(repo), tombstones);
  return tombstones;
}

/** For each Point that was replaced, the one that stands in its place now. */
export async function readReplacements(repo: Repo): Promise<Map<string, string>> {
  return new Map(await readState<[string, string][]>(replacementsPath(repo)));
}

export async function addReplacements(repo: Repo, added: Map<string, string>): Promise<void> {
  const known = [...(await readReplacements(repo))].map(([old, id]) => [old, added.get(id) ?? id] as const);
  await writeState(replacementsPath(repo), [...new Map([...known, ...added])]);
}

/** A Session's title comes from its transcript, which still holds a prompt that was forgotten. */
export async function withoutForgottenTitles(repo: Repo, sessions: Session[]): Promise<Session[]> {
  const tombstones = new Set((await readTombstones(repo))?.titles);
  if (tombstones.size === 0) return sessions;
  return sessions.map((session) => {
    const tombstone = sessionTitleTombstone(`${session.agent}/${storedId(session.id)}`, cleanTitle(session.title));
    return tombstones.has(tombstone) ? { ...session, title: FORGOTTEN } : session;
  });
}
