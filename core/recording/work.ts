import type { Session } from '../agents/session';
import { currentGitBranch, formerNames, listGitBranches, movesOfHead, renamings } from '../git/branches';
import { listRefs } from '../git/refs';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { listBranches, type Branch } from '../points/branches';
import { openCatalog, pointsOfSessions, TAGS } from '../points/catalog';
import { currentPointBranch, followsGitBranch } from '../points/current';
import { storedId } from '../points/encode';
import { logPoints, sessionKey, sessionTitle, type Point } from '../points/log';
import { beyond as notReached } from '../points/noted';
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

/** This many of a Git branch's Sessions are enough for a list or a briefing. */
export const SHOWN_SESSIONS = 20;

/** Uncommitted work can have brought one of the latest Sessions of any other. */
const CARRIED = 10;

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

/** The newest of those that worked on a Git branch, here or in a clone that was fetched. `unsaved` adds the older ones that end in a turn. */
export async function workOn(
  repo: Repo,
  gitBranch: string | undefined,
  { limit = SHOWN_SESSIONS, unsaved = false } = {},
): Promise<Work[]> {
  const [catalog, names] = await Promise.all([
    openCatalog(repo),
    gitBranch === undefined ? [] : formerNames(repo, gitBranch),
  ]);
  const rows: number[] = [];
  for (const row of catalog.sessions())
    if (rows.push(row) >= (gitBranch === undefined ? 10 * limit : Math.min(limit, CARRIED))) break;
  let count = 0;
  for (const row of gitBranch === undefined ? [] : catalog.sessions(names.map(TAGS.gitBranch))) {
    if (count++ < limit || catalog.isTurn(row)) rows.push(row);
    if (count >= limit && !unsaved) break;
  }
  const all = await workIn(repo, await catalog.read(catalog.rowsWith(rows.map(catalog.sessionOf))));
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
  for (const limit of [3, 100]) {
    const work = (await workOn(repo, gitBranch, { limit })).find(isOther);
    if (work) return work;
  }
  return undefined;
}

/** Of a Git branch's Sessions, by default this one's newest, those with turns that its Point branch is yet to accept. */
export async function looseWork(repo: Repo, pointBranch?: string, known?: Work[]): Promise<Work[]> {
  const current = pointBranch ?? (await currentPointBranch(repo));
  const [branches, tips, all] = await Promise.all([
    listBranches(repo),
    listRefs(repo, SESSION_REFS),
    known ?? currentGitBranch(repo).then((gitBranch) => workOn(repo, gitBranch)),
  ]);
  const beyond = (from: string[], held: Branch[]) => logPoints(repo, { from, not: held.map(({ tip }) => tip) });
  const own = branches.filter(({ name }) => name === current);
  const loose = await notReached(
    repo,
    all.flatMap((work) => tips.get(sessionRef(work)) ?? []),
    branches.map(({ tip }) => tip),
  );
  const found: Work[] = [];
  for (const work of all) {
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
  const keys = sessions.slice(0, NEWEST).map(({ agent, id }) => `${agent}/${storedId(id)}`);
  const [work, moves, living, renamed] = await Promise.all([
    pointsOfSessions(repo, keys).then((points) => workIn(repo, points)),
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
