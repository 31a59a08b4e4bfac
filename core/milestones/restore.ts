import type { Moment } from '../checkpoints/model';
import { toRepoPaths } from '../checkpoints/paths';
import type { RestorePlan } from '../checkpoints/restore/model';
import { planRequest } from '../checkpoints/restore/plan';
import { scanWorktree } from '../checkpoints/scan';
import { treeEntries } from '../git/diff';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { CairnError } from '../platform/errors';
import { quotePath, shortId } from '../platform/text';
import { requireCommit } from './history';
import { listPaths } from './model';

export const treeMoment = (name: string, tree: string, head: string | null): Moment => ({
  name,
  tree,
  head,
  raw: [],
  skipped: [],
  index: [],
});

/** Plans bringing back paths as a commit has them, for `applyRestore`. It refuses to replace uncommitted content. */
export async function planMilestoneRestore(repo: Repo, revision: string, given: string[]): Promise<RestorePlan> {
  if (given.length === 0) {
    throw new CairnError('invalid-argument', 'No path was given.', { hint: 'Name the files to restore after `--`.' });
  }
  const [commit, paths] = [await requireCommit(repo, revision), toRepoPaths(repo, given)];
  const name = `commit ${shortId(commit)}`;
  for (const path of paths) {
    if (path !== '' && (await git(repo, ['ls-tree', commit, '--', path])) === '') {
      throw new CairnError('unknown-path', `There is no ${quotePath(path)} in ${name}.`, {
        hint: 'Paths are relative to the current folder.',
      });
    }
  }
  const planned = await planRequest(repo, {
    source: treeMoment(name, commit, null),
    paths,
    description: `Before restoring from ${name}`,
  });
  // After the plan, so that an edit in between shows here, and a later one makes the plan stale.
  const scan = await scanWorktree(repo);
  const replaced = planned.steps.filter(({ found }) => found).map(({ path }) => path);
  const committed = await treeEntries(repo, scan.headTree, replaced);
  const changed = new Set(scan.entries.map(({ path }) => path));
  const modified = replaced.filter((path) => changed.has(path) || !committed.has(path));
  if (modified.length > 0) {
    throw new CairnError('modified-files', `Uncommitted changes would be lost in ${listPaths(modified)}.`, {
      hint: 'Commit or stash them first. Nothing was restored.',
    });
  }
  const source = { ...planned.request.source, head: scan.head ?? null };
  return { ...planned, request: { ...planned.request, source }, headChanged: false };
}
