import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isInWorktree } from '../agents/files';
import { profileOf } from '../agents/profiles';
import { findSessions, openSession, type FoundSessions, type Search } from '../agents/read';
import type { Session, SessionEvent } from '../agents/session';
import { editedPaths } from '../agents/writings';
import { isSafePath } from '../checkpoints/paths';
import { repoAt, spelledAsOnDisk, toRepoPath, type Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { namedInside, resolveNamed } from '../platform/named-paths';
import { pathInside } from '../platform/paths';
import { stateFile } from '../state/store';

// Which Sessions are a worktree's. Most say so by the folder that their agent recorded. The others began somewhere
// else, or here before the folder was renamed.

const KEPT = { roots: 10, visitors: 100 };

const read = (repo: Repo) => stateFile(repo, 'whereabouts').glance() ?? { roots: [], visitors: [] };

/** Where this worktree once was, unless another is there now. */
const formerRoots = (repo: Repo) => read(repo).roots.filter((root) => !existsSync(join(root, '.git')));

/** Once its folder is gone, only this tells a guest from a Session of a removed worktree. */
const cameAsGuest = (repo: Repo, session: Session) =>
  read(repo).visitors.some(({ id, guest }) => id === session.id && guest);

const isFoundByFolder = (repo: Repo, { agent, cwd }: Session) =>
  profileOf(agent) !== undefined && (cwd === undefined || isInWorktree(repo.root, cwd));

/** Remembers where the worktree is now, and that this Session has worked in it. */
export async function noteWhereabouts(repo: Repo, session?: Session): Promise<void> {
  const visitor = session && !isFoundByFolder(repo, session) ? session : undefined;
  const others = (known: ReturnType<typeof read>) => known.visitors.filter(({ id }) => id !== visitor?.id);
  const isKnown = ({ roots, visitors }: ReturnType<typeof read>) =>
    roots.includes(repo.root) &&
    (!visitor || visitors.some(({ id, path }) => id === visitor.id && path === visitor.path));
  if (isKnown(read(repo))) return;
  const guest = visitor && (await isGuest(repo, visitor));
  const file = stateFile(repo, 'whereabouts');
  await file.locked(() => {
    const known = read(repo);
    const added = visitor ? [{ agent: visitor.agent, id: visitor.id, path: visitor.path, guest }] : [];
    return file.writeUnlessNewer({
      roots: [...new Set([...known.roots, repo.root])].slice(-KEPT.roots),
      visitors: [...others(known), ...added].slice(-KEPT.visitors),
    });
  });
}

/** This worktree's Sessions, newest first. */
export async function sessionsHere(repo: Repo, search: Search = {}): Promise<FoundSessions> {
  const { sessions, warnings, more } = await findSessions({ ...search, root: repo.root });
  const add = (session: Session) => {
    if (!sessions.some(({ agent, id }) => agent === session.agent && id === session.id)) sessions.push(session);
  };
  for (const root of formerRoots(repo)) {
    for (const session of (await findSessions({ ...search, root })).sessions)
      if (isInWorktree(repo.root, join(repo.root, pathInside(root, session.cwd ?? root) ?? ''))) add(session);
  }
  for (const { agent, id, path } of read(repo).visitors.filter(
    ({ id }) => search.named?.some((each) => id.includes(each)) !== false,
  )) {
    // Agents delete old transcripts.
    await openSession({ agent, id, path }).then(add, (error: unknown) => {
      if (!(error instanceof CairnError)) throw error;
    });
  }
  const { limit = Infinity, since = -Infinity } = search;
  const all = sessions
    .filter(({ updatedAt }) => Date.parse(updatedAt) >= Math.floor(since))
    .sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  return { sessions: all.slice(0, limit), warnings, more: more || all.length > limit };
}

/** Whether a Session is another repository's, or no repository's. Only its turns that work here are stored here. */
export async function isGuest(repo: Repo, session: Session): Promise<boolean> {
  const { cwd } = session;
  if (cameAsGuest(repo, session)) return true;
  if (cwd === undefined || isInWorktree(repo.root, cwd) || !existsSync(cwd)) return false;
  if (formerRoots(repo).some((root) => pathInside(root, cwd) !== undefined)) return false;
  return (await repoAt(cwd))?.commonDir !== repo.commonDir;
}

/** Returns a function that gives a path from the root for one that a Session named, if it is in one of `worktrees`. */
export function pathFinder(
  repo: Repo,
  session: Session,
  worktrees = [repo.root],
): (given: string) => string | undefined {
  const { cwd = repo.root } = session;
  // A folder that is gone was this one before it was renamed, or a worktree that has been removed.
  const former = [...formerRoots(repo), ...(existsSync(cwd) || cameAsGuest(repo, session) ? [] : [cwd])];
  const known = new Map<string, string | undefined>();
  const find = (file: string) => {
    const root = worktrees.find((each) => isInWorktree(each, file));
    const paths = [root && toRepoPath({ ...repo, root }, file), ...former.map((each) => namedInside(each, file))];
    const fitting = paths.filter((path): path is string => Boolean(path) && isSafePath(path ?? ''));
    const best = (fitting.length > 1 && fitting.find((path) => existsSync(join(repo.root, path)))) || fitting[0];
    return best && spelledAsOnDisk(repo, best);
  };
  return (given) => {
    if (!known.has(given)) known.set(given, given.includes('\0') ? undefined : find(resolveNamed(cwd, [given])));
    return known.get(given);
  };
}

/** The files here that these events' edit calls wrote. */
export const writtenPaths = (events: SessionEvent[], find: ReturnType<typeof pathFinder>): string[] => [
  ...new Set(editedPaths(events).flatMap((path) => find(path) ?? [])),
];
