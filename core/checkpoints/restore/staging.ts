import { join } from 'node:path';
import { diffTrees, treeEntries } from '../../git/diff';
import { heldLock, mindingLocks } from '../../git/locks';
import { emptyTree } from '../../git/objects';
import type { Repo } from '../../git/repo';
import { git, joinRecords, splitRecords } from '../../git/run';
import { CairnError } from '../../platform/errors';
import { lstatIfExists } from '../../platform/files';
import type { IndexChange, Moment } from '../model';
import { foldersAbove } from '../paths';
import type { Snapshot } from '../snapshot';

/** The entries to put into the index so that, for the chosen paths, it is as the source saved it. */
export async function planStaging(
  repo: Repo,
  snapshot: Snapshot,
  source: Moment,
  chosen: (path: string) => boolean,
): Promise<IndexChange[]> {
  const [head, savedHead] = [snapshot.scan.head ?? emptyTree(repo), source.head ?? emptyTree(repo)];
  const candidates = [...(await diffTrees(repo, head, savedHead)), ...snapshot.index, ...source.index];
  const all = [...new Set(candidates.map(({ path }) => path))];
  // Staging `a/b` pushes a file `a` out of the index, so that is part of the plan, and of what `undo` takes back.
  const above = new Set(all.filter(chosen).flatMap(foldersAbove));
  const paths = all.filter((path) => chosen(path) || above.has(path)).sort();
  const [now, saved] = await Promise.all([
    indexOf(repo, head, snapshot.index, paths),
    indexOf(repo, savedHead, source.index, paths),
  ]);
  return paths.flatMap((path) => (JSON.stringify(now(path)) === JSON.stringify(saved(path)) ? [] : saved(path)));
}

async function indexOf(repo: Repo, head: string, changes: IndexChange[], paths: string[]) {
  const committed = await treeEntries(repo, head, paths);
  const changed = new Map<string, IndexChange[]>();
  for (const change of changes) changed.set(change.path, [...(changed.get(change.path) ?? []), change]);
  return (path: string): IndexChange[] => changed.get(path) ?? [{ path, stage: 0, entry: committed.get(path) }];
}

export function requireFreeIndex(repo: Repo): void {
  const lock = join(repo.gitDir, 'index.lock');
  if (!lstatIfExists(lock)) return;
  const { message, hint } = heldLock(lock);
  throw new CairnError('index-locked', `${message} Nothing was changed.`, { hint });
}

/** The one place where a restore takes the user's `index.lock`. */
export const applyStaging = (repo: Repo, steps: IndexChange[], sparse: string[]): Promise<void> =>
  mindingLocks(repo, () => updateIndex(repo, steps, sparse));

async function updateIndex(repo: Repo, steps: IndexChange[], sparse: string[]): Promise<void> {
  const none = '0'.repeat(emptyTree(repo).length);
  const listing = splitRecords(await git(repo, ['ls-files', '-v', '-z']));
  const assumed = listing.filter((record) => /^[hs] /.test(record)).map((record) => record.slice(2));
  const records = [
    // Removing a path first clears its conflict stages.
    ...steps.map(({ path }) => `0 ${none}\t${path}`),
    ...steps.flatMap(({ path, stage, entry }) => (entry ? `${entry.mode} ${entry.id} ${stage}\t${path}` : [])),
  ];
  await git(repo, ['update-index', '-z', '--index-info'], { input: joinRecords(records) });

  const pathsWhere = (test: (step: IndexChange) => unknown) => joinRecords(steps.filter(test).map(({ path }) => path));
  const intended = pathsWhere(
    ({ path, intentToAdd }) => intentToAdd && lstatIfExists(join(repo.root, path))?.isDirectory() === false,
  );
  const add = ['add', '--intent-to-add', '--force', '--pathspec-from-file=-', '--pathspec-file-nul'];
  if (intended) await git(repo, add, { input: intended });
  // A new entry has no flags, and these keep local edits out of commits.
  for (const [flag, paths] of Object.entries({ '--skip-worktree': sparse, '--assume-unchanged': assumed })) {
    const had = new Set(paths);
    const input = pathsWhere(({ path, stage, entry }) => entry && stage === 0 && had.has(path));
    if (input) await git(repo, ['update-index', flag, '-z', '--stdin'], { input });
  }
}
