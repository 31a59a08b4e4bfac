import { diffCheckpoints, type Difference } from '../checkpoints/compare';
import { isSavepointPath } from '../checkpoints/scan';
import { diffTrees } from '../git/diff';
import { objectSizes } from '../git/objects';
import type { Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { shortId } from '../platform/text';
import { readPoints, type Point } from '../points/log';
import { resolvePoint } from '../points/refs';

export interface PointFiles {
  point: string;
  /** The Checkpoint or commit to read its files from. */
  tree: string;
  isCheckpoint: boolean;
}

export interface PointDifference extends Pick<Difference, 'files' | 'skipped'> {
  from: PointFiles;
  to: PointFiles;
}

/** How the files at the newer of two Points differ from those at the older. */
export async function comparePoints(repo: Repo, names: string[]): Promise<PointDifference> {
  const points = await readPoints(repo, await Promise.all(names.map((name) => resolvePoint(repo, name))));
  const [older, newer] = points.sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
  if (!older || !newer || points.length > 2) {
    throw new CairnError('invalid-argument', 'Comparing files takes two different Points.');
  }
  const [from, to] = await Promise.all([filesOf(repo, older), filesOf(repo, newer)]);
  if (from.isCheckpoint && to.isCheckpoint) {
    const { files, skipped } = await diffCheckpoints(repo, from.tree, to.tree);
    return { from, to, files, skipped };
  }
  const changes = (await diffTrees(repo, from.tree, to.tree)).filter(({ path }) => !isSavepointPath(path));
  return { from, to, files: changes.map(({ path, change }) => ({ path, change })), skipped: [] };
}

async function filesOf(repo: Repo, { id, manifest }: Point): Promise<PointFiles> {
  const { checkpoint, commit } = manifest?.git ?? {};
  const cited = [checkpoint ?? [], commit ?? []].flat();
  const present = await objectSizes(repo, cited);
  const tree = cited.find((each) => present.has(each));
  if (tree) return { point: id, tree, isCheckpoint: tree === checkpoint };
  const cause = cited.length > 0 ? 'they were pruned, or never fetched' : 'it recorded none';
  throw new CairnError('no-files', `The files of Point ${shortId(id)} cannot be compared: ${cause}.`);
}
