import type { JsonRecord } from '../agents/profile';
import { sharedPath, type Repo } from '../git/repo';
import { readState, writeState } from '../platform/files';
import { shortHash } from '../platform/hash';
import { withLock } from '../platform/lock';
import type { Point } from '../points/log';
import { sessionKey } from '../sharing/sessions';

// Kept apart from the ids in forgotten.json, which every save reads.

/** Recognises what was forgotten, in any Point, without holding its text. */
export interface Marks {
  /** `<agent>/<session id>` */
  sessions: string[];
  events: string[];
  titles: string[];
  /** Object ids of what a Point holds besides its manifest and events. */
  attachments: string[];
}

export const FORGOTTEN = '[forgotten]';

const marksPath = (repo: Repo) => sharedPath(repo, 'forget', 'marks.json');
const replacementsPath = (repo: Repo) => sharedPath(repo, 'forget', 'replacements.json');

const mark = (...parts: unknown[]) => shortHash(JSON.stringify(parts));

/** A fork's copy has the same id and text. Another Session's event that merely has the same id does not. */
export const eventMark = (event: JsonRecord | undefined, line: Buffer): string =>
  event ? mark(event['id'], event['text']) : mark(line.toString().trim());

export const sessionTitleMark = (session: string, title: string): string => mark(session, title);

export const titleMark = (point: Point): string => sessionTitleMark(sessionKey(point) ?? point.createdAt, point.title);

/** Held by whoever rewrites Points, or moves a branch to Points that may need rewriting. */
export const withForgetLock = <T>(repo: Repo, action: () => Promise<T>): Promise<T> =>
  withLock(sharedPath(repo, 'forget.lock'), action);

/** Undefined if nothing was ever forgotten. */
export const readMarks = (repo: Repo): Promise<Marks | undefined> => readState<Marks>(marksPath(repo));

/** Returns all the marks there are now. */
export async function addMarks(repo: Repo, added: Marks): Promise<Marks> {
  const known = await readMarks(repo);
  const union = (key: keyof Marks) => [...new Set([...(known?.[key] ?? []), ...added[key]])];
  const marks = {
    sessions: union('sessions'),
    events: union('events'),
    titles: union('titles'),
    attachments: union('attachments'),
  };
  await writeState(marksPath(repo), marks);
  return marks;
}

/** For each Point that was replaced, the one that stands in its place now. */
export async function readReplacements(repo: Repo): Promise<Map<string, string>> {
  return new Map(await readState<[string, string][]>(replacementsPath(repo)));
}

export async function addReplacements(repo: Repo, added: Map<string, string>): Promise<void> {
  const known = [...(await readReplacements(repo))].map(([old, id]) => [old, added.get(id) ?? id] as const);
  await writeState(replacementsPath(repo), [...new Map([...known, ...added])]);
}
