import { toRepoPaths, within } from '../checkpoints/paths';
import { listRemotes } from '../git/remotes';
import { listRefs } from '../git/refs';
import type { Repo } from '../git/repo';
import type { Action } from '../platform/actions';
import { listBranches } from '../points/branches';
import { currentPointBranch } from '../points/current';
import { commitLinksOf } from '../points/links';
import { sessionKey, streamPoints, type LogQuery, type Point } from '../points/log';
import { changedPaths } from '../points/manifest';
import { resolvePoint } from '../points/names';
import { REMOTE_REFS } from '../points/refs';
import { readSessionUsage, usageBySession } from '../points/session-usage';
import type { Undone } from '../points/undone';
import { modelOf, type Usage } from '../points/usage';
import { gitBranchOf } from '../recording/carried';
import { chooseSession } from '../recording/choose';
import { undoneReader } from '../recording/undoings';
import { latestWork, looseWork } from '../recording/work';

export interface LogRequest {
  /** By default, the current Point branch. */
  names?: string[];
  all?: boolean;
  /** The latest work alone. */
  latest?: boolean;
  /** With no names, also this Git branch's turns that are on no Point branch. */
  withLoose?: boolean;
  /** Only the turns that changed one of these, as the user gave them. */
  paths?: string[];
  limit?: number;
}

export interface LogRow extends Pick<Point, 'id' | 'parents' | 'kind' | 'title' | 'author' | 'createdAt'> {
  agent: string | null;
  session: string | null;
  gitBranch: string | null;
  files: string[];
  commit: string | null;
  linked: boolean | null;
  undone: Undone | null;
  model: string | null;
  usage: Usage[];
  /** Its Session's total, up to the newest of the Session's Points that is listed. */
  sessionUsage: Usage[];
  /** Those whose tip it is. */
  branches: string[];
  /** Set where it was listed although no Point branch has it. */
  loose?: true;
}

/** The Points that a request names, newest first, and the one whose line a graph draws straight. */
export async function readLog(
  repo: Repo,
  request: LogRequest,
): Promise<{ rows: LogRow[]; branch: string; trunk?: string }> {
  const branch = await currentPointBranch(repo);
  const branches = await listBranches(repo);
  const own = branches.filter(({ name }) => name === branch).map(({ tip }) => tip);
  const { query, loose } = await choose(repo, request, own, branch);
  const isWanted = request.paths?.length ? within(toRepoPaths(repo, request.paths)) : undefined;
  const [rows, citing, undoneOf] = [[] as LogRow[], [] as Point[], undoneReader(repo)];
  const listed: Point[] = [];
  for await (const point of streamPoints(repo, { ...query, limit: isWanted ? undefined : request.limit })) {
    const { manifest, ...facts } = point;
    const [undone = null, files] = [undoneOf(point), changedPaths(manifest)];
    if (isWanted && !files.some(isWanted)) continue;
    if (rows.length === request.limit) break;
    const [{ agent = null, session = null } = {}, commit = null] = [
      manifest?.source ?? undefined,
      manifest?.git.commit,
    ];
    const names = branches.filter(({ tip }) => tip === point.id).map(({ name }) => name);
    // Spreading `facts` ahead of these takes a fifth of a long log's time.
    rows.push(
      Object.assign(facts, {
        agent,
        commit,
        linked: null,
        branches: names,
        session,
        gitBranch: gitBranchOf(point) ?? null,
        files,
        undone,
        model: modelOf(manifest),
        usage: manifest?.usage ?? [],
        sessionUsage: [],
        ...(loose.has(point.id) && { loose: true as const }),
      }),
    );
    listed.push({ ...point, manifest: manifest && { ...manifest, changes: undefined } });
    if (commit !== null) citing.push(point);
  }
  const links = await commitLinksOf(repo, citing);
  for (const row of rows) Object.assign(row, links.get(row.id));
  const isPart = isWanted !== undefined || rows.length === request.limit;
  const totals = isPart ? await readSessionUsage(repo, listed) : usageBySession(listed);
  for (const [at, point] of listed.entries())
    Object.assign(rows[at] ?? {}, { sessionUsage: totals.get(sessionKey(point) ?? '') ?? [] });
  return { rows, branch, trunk: (query.from ?? own)[0] };
}

async function choose(
  repo: Repo,
  { names = [], all, latest, withLoose }: LogRequest,
  own: string[],
  branch: string,
): Promise<{ query: LogQuery; loose: Set<string> }> {
  const loose = new Set<string>();
  if (all) return { query: {}, loose };
  if (names.length > 0)
    return { query: { from: await Promise.all(names.map((name) => resolvePoint(repo, name))) }, loose };
  if (latest) {
    const work = await latestWork(repo, (await chooseSession(repo, { newest: false }))?.session);
    return { query: work ? { from: [work.tip], only: { sessions: [work.key], resumed: true } } : { from: [] }, loose };
  }
  const work = withLoose ? await looseWork(repo, branch) : [];
  const other = withLoose && own.length + work.length === 0 ? await latestWork(repo) : undefined;
  if (other) return { query: { from: [other.tip], only: { sessions: [other.key] } }, loose };
  for (const { id } of work.flatMap(({ points }) => points)) loose.add(id);
  return { query: { from: [...own, ...work.map(({ tip }) => tip)] }, loose };
}

/** For an empty answer, in a clone that has a remote and has never had Points from it. Asks nobody. */
export async function fetchAdvice(repo: Repo): Promise<Action[]> {
  const [remotes, fetched] = await Promise.all([listRemotes(repo), listRefs(repo, REMOTE_REFS)]);
  return remotes.length > 0 && fetched.size === 0
    ? [{ action: 'fetch', lead: "No Points were ever fetched. For a teammate's" }]
    : [];
}
