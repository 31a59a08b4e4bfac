import { currentGitBranch } from '../git/branches';
import { listRemotes } from '../git/remotes';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import type { Action } from '../platform/actions';
import { CairnError } from '../platform/errors';
import { shortId } from '../platform/text';
import { listBranches, type Branch } from '../points/branches';
import { currentPointBranch } from '../points/current';
import { listPointIds } from '../points/events';
import type { BranchLabel, GraphHistory, GraphPoint } from '../points/graph/model';
import { commitLinks, commitLinksOf, type CommitLink } from '../points/links';
import { logPoints, sessionKey, streamPoints, type LogQuery, type Point } from '../points/log';
import { changedPaths } from '../points/manifest';
import { resolvePoint } from '../points/names';
import { branchRef, REMOTE_REFS } from '../points/refs';
import { undoneWord } from '../points/undone';
import { sumUsage, type Usage } from '../points/usage';
import { undoneReader } from '../recording/undoings';
import { looseWork, workOn, type Work } from '../recording/work';
import { defaultRemote, listRemoteBranches, type RemoteBranch } from '../sharing/remotes';
import { fetchAdvice } from './log';

export interface TrackedBranch extends Branch {
  /** How it stands to its namesake on the remote last used, else on any other. */
  upstream?: { remote: string; ahead: number; behind: number };
}

export interface BranchOverview {
  local: TrackedBranch[];
  remote: RemoteBranch[];
  /** Whether there are loose Points, which no branch has. */
  loose: boolean;
}

export interface ListedPoint extends Point {
  link?: CommitLink;
  /** As in "partly undone", where its changes are gone. */
  undone?: string;
}

/** Where a Point is listed. With no branch, it is among the loose ones. */
export interface PointPlace {
  branch?: Branch | RemoteBranch;
  position: number;
}

export const tipsOf = ({ local, remote }: Omit<BranchOverview, 'loose'>): string[] =>
  [...local, ...remote].map(({ tip }) => tip);

export async function branchOverview(repo: Repo): Promise<BranchOverview> {
  const [branches, remote] = await Promise.all([listBranches(repo), listRemoteBranches(repo)]);
  const usual = defaultRemote(repo);
  const local = branches.map((branch) => {
    const namesakes = remote.filter(({ name }) => name === branch.name);
    const other = namesakes.find((each) => each.remote === usual) ?? namesakes[0];
    return other?.local ? { ...branch, upstream: { remote: other.remote, ...other.local } } : branch;
  });
  const loose = (await logPoints(repo, { not: tipsOf({ local, remote }), limit: 1 })).length > 0;
  return { local, remote, loose };
}

/** What is this Git branch's. */
export interface Here {
  gitBranch: string | null;
  /** The current Point branch, which need not exist yet. */
  branch: string;
  /** The newest, each with how many Points it has, and how many of them no Point branch has. */
  sessions: (Omit<Work, 'points' | 'gitBranch'> & { size: number; loose: number; usage: Usage[] })[];
  /** How many of the branch's Points no remote is known to have. Null without a remote. */
  unpushed: number | null;
  /** What would bring more, where there is nothing. */
  next: Action[];
}

export async function readHere(repo: Repo): Promise<Here> {
  const [gitBranch, branch] = await Promise.all([currentGitBranch(repo), currentPointBranch(repo)]);
  const [work, remotes] = await Promise.all([workOn(repo, gitBranch), listRemotes(repo)]);
  const loose = await looseWork(repo, branch, work);
  const range = ['--ignore-missing', branchRef(branch), '--not', `--glob=${REMOTE_REFS}*`, '--'];
  return {
    gitBranch: gitBranch ?? null,
    branch,
    sessions: work.map(({ key, agent, id, title, tip, updatedAt, points }) => {
      return {
        key,
        agent,
        id,
        title,
        tip,
        updatedAt,
        usage: sumUsage(points.map(({ manifest }) => manifest?.usage)),
        size: points.length,
        loose: loose.find((each) => each.key === key)?.points.length ?? 0,
      };
    }),
    unpushed: remotes.length > 0 ? Number(await git(repo, ['rev-list', '--count', ...range])) : null,
    next: work.length === 0 ? await fetchAdvice(repo) : [],
  };
}

/** `logPoints`, with what has become of each Point's commit. */
export async function listPoints(repo: Repo, query: LogQuery): Promise<ListedPoint[]> {
  const points = await logPoints(repo, query);
  const links = await commitLinksOf(
    repo,
    points.filter(({ manifest }) => manifest?.git.commit),
  );
  const undoneOf = undoneReader(repo);
  return points.map((point) => ({ ...point, link: links.get(point.id), undone: undoneWord(undoneOf(point)) }));
}

/** The branch on which a Point is nearest the tip. A local one comes before any remote one. */
export async function locatePoint(repo: Repo, name: string): Promise<PointPlace> {
  const [id, overview] = await Promise.all([resolvePoint(repo, name), branchOverview(repo)]);
  for (const branches of [overview.local, overview.remote]) {
    const places: PointPlace[] = [];
    for (const branch of branches)
      places.push({ branch, position: (await listPointIds(repo, [branch.tip])).indexOf(id) });
    const [nearest] = places.filter(({ position }) => position >= 0).sort((a, b) => a.position - b.position);
    if (nearest) return nearest;
  }
  const position = (await logPoints(repo, { not: tipsOf(overview) })).findIndex((point) => point.id === id);
  if (position >= 0) return { position };
  throw new CairnError('unknown-point', `Point ${shortId(id)} is no longer part of any history.`);
}

async function branchLabels(repo: Repo): Promise<BranchLabel[]> {
  const [local, fetched] = await Promise.all([listBranches(repo), listRemoteBranches(repo)]);
  return [...local, ...fetched.map(({ remote, name, tip }) => ({ name: `${remote}/${name}`, tip, remote }))];
}

/** Every Point, or the newest `limit`, with the branches that label them. */
export async function readGraph(repo: Repo, limit?: number): Promise<GraphHistory> {
  const [branches, points] = await Promise.all([branchLabels(repo), readRows(repo, limit)]);
  return { branches, points };
}

async function readRows(repo: Repo, limit?: number): Promise<GraphPoint[]> {
  const rows: GraphPoint[] = [];
  const citing: Point[] = [];
  const undoneOf = undoneReader(repo);
  for await (const point of streamPoints(repo, { limit })) {
    const { manifest, ...row } = point;
    const undone = undoneWord(undoneOf(point));
    const files =
      (manifest?.changes ?? manifest?.written) && changedPaths(manifest).length + (manifest.changes?.omitted ?? 0);
    rows.push({
      ...row,
      agent: manifest?.source?.agent,
      session: sessionKey(point),
      branch: manifest?.branch,
      files,
      ...(undone && { undone }),
    });
    if (manifest?.git.commit) citing.push(point);
  }
  if (citing.length === 0) return rows;
  const links = await commitLinks(repo, citing);
  return rows.map((row) => (links.has(row.id) ? { ...row, link: links.get(row.id) } : row));
}
