import { diffCheckpoints, type Difference } from '../checkpoints/compare';
import { isSavepointPath } from '../checkpoints/scan';
import { diffTrees } from '../git/diff';
import type { Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { requireFilesOfPoint } from '../points/files';
import { readPoints } from '../points/log';
import { resolvePoint } from '../points/names';

export interface ComparedPoint {
  point: string;
  /** The commit to read its files from. */
  tree: string;
}

export interface PointDifference extends Pick<Difference, 'files' | 'skipped'> {
  from: ComparedPoint;
  to: ComparedPoint;
}

/** How the files at the newer of two Points differ from those at the older. */
export async function comparePoints(repo: Repo, names: string[]): Promise<PointDifference> {
  const points = await readPoints(repo, await Promise.all(names.map((name) => resolvePoint(repo, name))));
  const [older, newer] = points.sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
  if (!older || !newer || points.length > 2) {
    throw new CairnError('invalid-argument', 'Comparing files takes two different Points.');
  }
  const [before, after] = await Promise.all([requireFilesOfPoint(repo, older.id), requireFilesOfPoint(repo, newer.id)]);
  const from = { point: older.id, tree: before.moment.tree };
  const to = { point: newer.id, tree: after.moment.tree };
  if (before.from === 'checkpoint' && after.from === 'checkpoint') {
    const { files, skipped } = await diffCheckpoints(repo, from.tree, to.tree);
    return { from, to, files, skipped };
  }
  const skipped = [
    ...new Map([before, after].flatMap(({ moment }) => moment.skipped.map((each) => [each.path, each]))).values(),
  ];
  const covered = (path: string) => !isSavepointPath(path) && !skipped.some((each) => each.path === path);
  const changes = (await diffTrees(repo, from.tree, to.tree)).filter(({ path }) => covered(path));
  return { from, to, files: changes.map(({ path, change }) => ({ path, change })), skipped };
}
