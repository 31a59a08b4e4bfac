import type { Repo } from '../git/repo';
import { listBranches } from '../points/branches';
import type { BranchLabel, GraphHistory, GraphPoint } from '../points/graph/model';
import { commitLinks } from '../points/links';
import { streamPoints, type Point } from '../points/log';
import { listRemoteBranches } from '../sharing/remotes';
import { sessionKey } from '../sharing/sessions';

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
  for await (const point of streamPoints(repo, { limit })) {
    const { manifest, ...row } = point;
    const files = manifest?.changes && manifest.changes.files.length + (manifest.changes.omitted ?? 0);
    rows.push({ ...row, agent: manifest?.source?.agent, session: sessionKey(point), branch: manifest?.branch, files });
    if (manifest?.git.commit) citing.push(point);
  }
  if (citing.length === 0) return rows;
  const links = await commitLinks(repo, citing);
  return rows.map((row) => (links.has(row.id) ? { ...row, link: links.get(row.id) } : row));
}
