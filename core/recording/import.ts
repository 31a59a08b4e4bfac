import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { newTally } from '../agents/profile';
import { findSessions, readSession } from '../agents/read';
import type { Session } from '../agents/session';
import { byTurn } from '../agents/turns';
import { classifyPrompt } from '../agents/wording';
import { pastBranches } from '../git/branches';
import { startMaintenance } from '../git/maintenance';
import { PackWriter } from '../git/pack';
import { updateRefs } from '../git/refs';
import { listWorktrees, repoAt, type Repo } from '../git/repo';
import { CairnError, isMissing, isReadOnly, toCairnError } from '../platform/errors';
import { isWithin } from '../platform/paths';
import { plural } from '../platform/text';
import { pointBranchFor } from '../points/current';
import { readForgotten, withForgetLock } from '../points/forgotten';
import { markers } from '../state/store';
import { findRoot, isForgotten } from './new-events';
import { packTurns, type Packed, type Whence } from './past-turns';
import { describeSession } from './save-session';
import { indexPoints, readStandings, refOf, withSessionLock } from './standing';
import { listUnderWay } from './under-way';
import { isGuest, noteWhereabouts, pathFinder, sessionsHere, writtenPaths } from './whereabouts';

/** Counts of what was new. */
export interface Imported {
  sessions: number;
  points: number;
  events: number;
  /** What could not be read. */
  warnings: string[];
}

export interface ImportOptions {
  /** Only the Sessions that were at work at or after this time. Each comes whole. */
  since?: number | undefined;
  /** Only count. */
  dryRun?: boolean | undefined;
  /** Further folders of VS Code's `workspaceStorage`. */
  workspaceStorage?: string[] | undefined;
  /** In Sessions. */
  onProgress?: (done: number, total: number) => void;
}

/** A Session, and the worktree that it was found in. */
interface Past {
  session: Session;
  worktree: Repo;
}

/** Sessions are stored together, which spares starting Git for each. An interruption costs one such batch. */
const BATCH = { sessions: 100, ms: 2000 };

/** How many folders above a repository an agent may have been started in. */
const LEVELS_ABOVE = 2;

/** Stores each turn that no Point holds yet as a `turn` Point of its own time. Only the Sessions' own refs move. */
export async function importSessions(repo: Repo, options: ImportOptions = {}): Promise<Imported> {
  const { past, warnings } = await findPast(repo, options);
  const imported = await storePast(repo, past, options);
  return { ...imported, warnings: [...new Set([...warnings, ...imported.warnings])] };
}

export function describeImported({ sessions, points }: Imported, dryRun = false): string {
  if (points === 0) return 'There is nothing new to import.';
  return `${dryRun ? 'Would import' : 'Imported'} ${plural(points, 'turn')} from ${plural(sessions, 'Session')}.`;
}

/** Imports one Session of this worktree. */
export const importSession = (repo: Repo, session: Session): Promise<Imported> =>
  storePast(repo, [{ session, worktree: repo }], {});

/** How many Sessions have no Point at all. Only a guest's transcript is read beyond its ends. */
export async function countUnimported(repo: Repo, workspaceStorage?: string[]): Promise<number> {
  const forgotten = readForgotten(repo);
  const [{ past }, roots] = await Promise.all([findPast(repo, { workspaceStorage }), listWorktrees(repo)]);
  const standings = await readStandings(
    repo,
    past.map(({ session }) => refOf(session)),
  );
  let count = 0;
  for (const [at, { session, worktree }] of past.entries()) {
    if (standings[at]?.tip !== undefined || isForgotten(forgotten, session)) continue;
    if (session.title === '' || classifyPrompt(session.title) === 'housekeeping') continue;
    if (!(await isGuest(worktree, session)) || (await wroteIn(worktree, session, roots))) count++;
  }
  return count;
}

async function wroteIn(worktree: Repo, session: Session, roots: string[]): Promise<boolean> {
  const find = pathFinder(worktree, session, roots);
  try {
    for await (const { events } of byTurn(readSession(session, undefined, newTally())))
      if (writtenPaths(events, find).length > 0) return true;
  } catch (error) {
    if (!isUnreadable(error)) throw error;
  }
  return false;
}

/** Oldest first, and an origin before its forks. */
async function findPast(repo: Repo, { since = 0, workspaceStorage }: ImportOptions) {
  const [found, warnings] = [new Map<string, Past>(), [] as string[]];
  const add = (worktree: Repo, sessions: Session[]) => {
    for (const session of sessions) if (!found.has(refOf(session))) found.set(refOf(session), { session, worktree });
  };
  for (const root of await listWorktrees(repo)) {
    const worktree = root === repo.root ? repo : await repoAt(root);
    const here = await (worktree
      ? sessionsHere(worktree, { workspaceStorage })
      : findSessions({ root, workspaceStorage }));
    add(worktree ?? repo, here.sessions);
    warnings.push(...here.warnings);
  }
  for (let [root, level] = [dirname(repo.root), 0]; level < LEVELS_ABOVE; [root, level] = [dirname(root), level + 1]) {
    const except = new Set([...found.values()].map(({ session }) => session.path));
    const { sessions } = await findSessions({ root, workspaceStorage, except });
    add(
      repo,
      sessions.filter(({ cwd = '' }) => existsSync(cwd) && isWithin(cwd, repo.root)),
    );
  }
  const isFork = ({ session }: Past) => Number(session.forkedFrom !== undefined);
  const past = [...found.values()].filter(({ session }) => Date.parse(session.updatedAt) >= since);
  past.sort((a, b) => isFork(a) - isFork(b) || a.session.updatedAt.localeCompare(b.session.updatedAt));
  return { past, warnings };
}

async function storePast(repo: Repo, past: Past[], options: ImportOptions): Promise<Imported> {
  const total: Imported = { sessions: 0, points: 0, events: 0, warnings: [] };
  const whenceOf = await whenceFinder(repo);
  // A dry run stores nothing by which a fork could tell what its origin holds.
  const counted = new Map<string, Set<string>>();
  const countedFor = ({ id, forkedFrom }: Session, root: string | undefined) => {
    const names = [forkedFrom, root, id].filter((name) => name !== undefined);
    const seen = names.map((name) => counted.get(name)).find(Boolean) ?? new Set<string>();
    for (const name of names) counted.set(name, seen);
    return seen;
  };
  const waiting = [...past];

  const storeBatch = async () => {
    const [forgotten, deadline] = [readForgotten(repo), performance.now() + BATCH.ms];
    const next = waiting.slice(0, BATCH.sessions);
    const [index, standings] = await Promise.all([
      indexPoints(repo),
      readStandings(
        repo,
        next.map(({ session }) => refOf(session)),
      ),
    ]);
    const pack = options.dryRun ? undefined : new PackWriter(repo);
    const batch: (Packed & Past)[] = [];
    for (const [at, { session, worktree }] of next.entries()) {
      repo.signal?.throwIfAborted();
      options.onProgress?.(past.length - waiting.length, past.length);
      try {
        const standing = standings[at] ?? {};
        const root = standing.manifest?.source?.root ?? (await findRoot(session));
        // A fork is compared with what Git has of its origin.
        if (pack && batch.some((each) => each.root === root || each.session.id === session.forkedFrom)) break;
        if (!isForgotten(forgotten, session) && (await isActiveSince(session, options.since))) {
          const seen = pack ? undefined : countedFor(session, root);
          const known = { standing, root, forgotten, index, seen };
          const packed = await packTurns(repo, pack, session, known, await whenceOf(worktree, session));
          total.warnings.push(...packed.warnings);
          if (packed.points > 0) batch.push({ ...packed, session, worktree });
        }
      } catch (error) {
        if (!isUnreadable(error)) throw error;
        if (!isMissing(error))
          total.warnings.push(`${describeSession(session)} was left out. ${toCairnError(error).message}`);
      }
      waiting.shift();
      if (performance.now() > deadline) break;
    }
    await pack?.flush();
    // A hook has saved one of them meanwhile, so they are read again from where they stand now.
    if (pack && !(await moveRefs(repo, batch))) return void waiting.unshift(...batch);
    total.sessions += batch.length;
    for (const { points, events } of batch)
      Object.assign(total, { points: total.points + points, events: total.events + events });
  };

  while (waiting.length > 0) await (options.dryRun ? storeBatch() : withForgetLock(repo, storeBatch));
  options.onProgress?.(past.length, past.length);
  if (total.points > 0 && !options.dryRun) startMaintenance(repo);
  return total;
}

/** Whether a failure is of one transcript, and so no reason to leave the others. */
const isUnreadable = (error: unknown) =>
  error instanceof CairnError
    ? /transcript|too-large|newer-format/.test(error.code)
    : isMissing(error) || isReadOnly(error);

/** A file's own time says little once it has been copied. */
async function isActiveSince(session: Session, since: number | undefined): Promise<boolean> {
  if (since === undefined) return true;
  let isDated = false;
  for await (const events of readSession(session, undefined, newTally())) {
    if (events.some(({ at = '' }) => Date.parse(at) >= since)) return true;
    isDated ||= events.some(({ at }) => at !== undefined);
  }
  return !isDated;
}

/** Asks Git once for each worktree and Git branch, however many Sessions they have. */
async function whenceFinder(repo: Repo): Promise<(worktree: Repo, session: Session) => Promise<Whence>> {
  const roots = await listWorktrees(repo);
  const once = <Key, Value>(make: (key: Key) => Value) => {
    const known = new Map<Key, Value>();
    return (key: Key) => {
      const value = known.get(key) ?? make(key);
      known.set(key, value);
      return value;
    };
  };
  const pointBranch = once((gitBranch: string | undefined) => pointBranchFor(repo, gitBranch));
  const factsOf = once((worktree: Repo) => Promise.all([pastBranches(worktree), listUnderWay(worktree)]));
  // Sessions that began in one folder name the same files, and a finder remembers what it has looked up.
  const finders = new Map<string, Whence['find']>();
  return async (worktree, session) => {
    const [branchAt, underWay] = await factsOf(worktree);
    const guest = await isGuest(worktree, session);
    const place = JSON.stringify([worktree.root, session.cwd, guest]);
    const find = finders.get(place) ?? pathFinder(worktree, session, roots);
    finders.set(place, find);
    return {
      isGuest: guest,
      find,
      branchAt,
      pointBranch,
      underWaySince: underWay.find(({ id }) => id === session.id)?.from,
    };
  };
}

/** A hook holds its Session's lock from reading the ref to moving it. False if one came first. */
async function moveRefs(repo: Repo, batch: (Packed & Past)[], held = 0): Promise<boolean> {
  const next = batch[held];
  if (next) return withSessionLock(repo, next.move.ref, () => moveRefs(repo, batch, held + 1));
  if (batch.length === 0) return true;
  for (const { session, worktree, relatives } of batch) {
    for (const hash of relatives) await markers(repo, 'overtaken').add(hash);
    await noteWhereabouts(worktree, session);
  }
  return updateRefs(
    repo,
    batch.map(({ move }) => move),
  );
}
