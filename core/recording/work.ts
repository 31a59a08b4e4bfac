import type { Session } from '../agents/session';
import { currentGitBranch, listGitBranches, movesOfHead, renamings } from '../git/branches';
import { listRefs } from '../git/refs';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { listBranches, type Branch } from '../points/branches';
import { currentPointBranch, followsGitBranch } from '../points/current';
import { logPoints, sessionKey, sessionTitle, type Point } from '../points/log';
import { SESSION_REFS, sessionRef } from '../points/refs';
import { gitBranchesOf } from './carried';
import { bindingFile, refOf, type SessionName } from './standing';

/** A Session as its Points show it. */
export interface Work {
  /** `<agent>/<id>` */
  key: string;
  agent: string;
  id: string;
  title: string;
  tip: string;
  updatedAt: string;
  gitBranch: string | undefined;
  /** Newest first. */
  points: Point[];
}

/** Sessions are looked for among this many of the latest Points. */
const SEARCHED = 5000;

/** The Sessions of these Points. Both are newest first. */
export async function workIn(repo: Repo, all: Point[]): Promise<Work[]> {
  const groups = new Map<string, [Point, ...Point[]]>();
  for (const point of all) {
    const key = sessionKey(point);
    if (key !== undefined && !groups.get(key)?.push(point)) groups.set(key, [point]);
  }
  // Git orders Points by the second.
  const sorted = [...groups].sort(([, [a]], [, [b]]) => Date.parse(b.createdAt) - Date.parse(a.createdAt));
  const branches = await gitBranchesOf(
    repo,
    sorted.map(([, points]) => points),
  );
  return sorted.map(([key, points], at) => {
    const [{ id: tip, createdAt: updatedAt, manifest }] = points;
    const { agent = '', session: id = '' } = manifest?.source ?? {};
    return { key, agent, id, title: sessionTitle(points), tip, updatedAt, gitBranch: branches[at], points };
  });
}

/** Those that worked on a Git branch, here or in a clone that was fetched, newest first. */
export async function workOn(repo: Repo, gitBranch: string | undefined, limit = SEARCHED): Promise<Work[]> {
  const all = await workIn(repo, await logPoints(repo, { limit }));
  if (gitBranch !== undefined) return all.filter((work) => work.gitBranch === gitBranch);
  // Worktrees that never were on a branch have none to tell them apart.
  const here = await git(repo, ['rev-parse', '--verify', '--quiet', 'HEAD'], { allow: [1] });
  return all.filter((work) => work.gitBranch === undefined && work.points[0]?.manifest?.git.head === here);
}

/** The newest Session that works on this Git branch, other than the calling one. */
export async function latestWork(repo: Repo, caller?: SessionName): Promise<Work | undefined> {
  const gitBranch = await currentGitBranch(repo);
  const isOther = ({ agent, id }: Work) => !caller || refOf(caller) !== sessionRef({ agent, id });
  // It is nearly always among the latest few.
  for (const limit of [200, SEARCHED]) {
    const work = (await workOn(repo, gitBranch, limit)).find(isOther);
    if (work) return work;
  }
  return undefined;
}

/** The Sessions of a Git branch, by default this one, with turns that its Point branch is yet to accept. */
export async function looseWork(repo: Repo, pointBranch?: string, gitBranch?: string): Promise<Work[]> {
  const current = pointBranch ?? (await currentPointBranch(repo));
  const [branches, tips] = await Promise.all([listBranches(repo), listRefs(repo, SESSION_REFS)]);
  const beyond = (from: string[], held: Branch[]) =>
    logPoints(repo, { from, not: held.map(({ tip }) => tip), limit: SEARCHED });
  const own = branches.filter(({ name }) => name === current);
  const loose = new Set(tips.size > 0 ? (await beyond([...tips.values()], branches)).map(({ id }) => id) : []);
  if (loose.size === 0 && !followsGitBranch(repo)) return [];
  const found: Work[] = [];
  for (const work of await workOn(repo, gitBranch ?? (await currentGitBranch(repo)))) {
    const { branch: named = current } = bindingFile(repo, sessionRef(work)).glance() ?? {};
    if (named !== current || !tips.has(sessionRef(work))) continue;
    if (loose.has(work.tip)) found.push({ ...work, points: work.points.filter(({ id }) => loose.has(id)) });
    else if (followsGitBranch(repo) && work.points[0]?.manifest?.branch !== current) {
      // It was saved before its work was carried here. It comes along unless it would bring others.
      const points = await beyond([work.tip], own);
      if (points.length > 0 && points.every((point) => sessionKey(point) === work.key)) found.push({ ...work, points });
    }
  }
  return found;
}

const NEWEST = 30;

/**
 * The Git branch that each of these Sessions works on, whether or not it has Points. Without a turn's Point, it is the
 * one that its agent recorded, else the one that HEAD was on when it last wrote.
 */
export async function gitBranchesOfLive(repo: Repo, sessions: Session[]): Promise<(string | undefined)[]> {
  const refs = await listRefs(repo, SESSION_REFS);
  const from = sessions.slice(0, NEWEST).flatMap((session) => refs.get(refOf(session)) ?? []);
  const [work, moves, living, renamed] = await Promise.all([
    from.length > 0
      ? logPoints(repo, { from, limit: 50 * from.length + 100 }).then((points) => workIn(repo, points))
      : [],
    movesOfHead(repo.gitDir),
    listGitBranches(repo),
    renamings(repo),
  ]);
  const known = new Set([...living.keys(), ...moves.flatMap(({ from: name, to }) => [name, to])]);
  return sessions.map((session) => {
    const saved = work.find((each) => sessionRef(each) === refOf(session));
    if (saved?.gitBranch !== undefined && saved.points.some(({ kind }) => kind === 'turn')) return saved.gitBranch;
    const time = Date.parse(session.updatedAt);
    const recorded = renamed(session.gitBranch ?? '', time);
    if (known.has(recorded)) return recorded;
    const since = moves.find(({ second }) => second > time / 1000);
    return since && living.has(renamed(since.from, time)) ? renamed(since.from, time) : undefined;
  });
}
