import { mkdirSync, readdirSync, rmdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { readLedger } from '../checkpoints/list';
import { listRefs, updateRefs } from '../git/refs';
import { openRepo, toRepoPath, type Repo } from '../git/repo';
import { git } from '../git/run';
import { textSetting } from '../git/settings';
import { CairnError, toCairnError } from '../platform/errors';
import { lstatIfExists } from '../platform/files';
import { isWithin } from '../platform/paths';

export interface NewWorktree {
  /** Absolute. */
  folder: string;
  head: string;
  /** A Git branch to create there. Null detaches HEAD. */
  gitBranch: string | null;
}

export function requireFreeFolder(repo: Repo, folder: string): void {
  const refuse = (problem: string): never => {
    throw new CairnError('folder-in-use', `${folder} ${problem}.`, { hint: 'Name a new or empty folder.' });
  };
  if (toRepoPath({ ...repo, root: repo.commonDir }, folder) !== undefined) refuse("is in Git's own folder");
  const stat = lstatIfExists(folder);
  if (stat && !stat.isDirectory()) refuse('is not a folder');
  if (stat && readdirSync(folder).length > 0) refuse('is not empty');
}

/** Adds a Git worktree and has `fill` finish it. If either fails, all that was made goes again. */
export async function withNewWorktree<T>(
  repo: Repo,
  { folder, head, gitBranch }: NewWorktree,
  fill: (worktree: Repo) => Promise<T>,
): Promise<T> {
  const undo: (() => unknown)[] = [];
  try {
    requireFreeFolder(repo, folder);
    const outermost = mkdirSync(folder, { recursive: true });
    undo.push(() => leaveAsFound(folder, outermost));
    // The branch and HEAD are the user's, so they get the reflogs that Cairn's own refs go without.
    const config = { 'core.logAllRefUpdates': textSetting(repo, 'core.logAllRefUpdates') ?? 'true' };
    if (gitBranch !== null) {
      await git(repo, ['branch', '--no-track', '--', gitBranch, head], { config });
      undo.push(() =>
        updateRefs({ ...repo, signal: undefined }, [{ ref: `refs/heads/${gitBranch}`, from: head, to: undefined }]),
      );
    }
    const place = gitBranch === null ? ['--detach', '--', folder, head] : ['--', folder, gitBranch];
    await git(repo, ['worktree', 'add', '--quiet', ...place], { config });
    undo.push(() => git({ root: repo.root }, ['worktree', 'remove', '--force', '--', folder]));
    const worktree = await openRepo(folder);
    undo.push(() => dropCheckpoints(worktree));
    return await fill({ ...worktree, signal: repo.signal });
  } catch (error) {
    try {
      for (const step of undo.reverse()) await step();
    } catch (cause) {
      const message = `${toCairnError(error).message} Clearing up failed too: ${toCairnError(cause).message}`;
      throw new CairnError('worktree-incomplete', message, { hint: 'See `git worktree list`.', cause });
    }
    throw error;
  }
}

async function dropCheckpoints(worktree: Repo): Promise<void> {
  const ledger = await readLedger(worktree);
  const refs = ledger ? await listRefs(worktree, `refs/checkpoints/${ledger.worktree}/`) : [];
  await updateRefs(
    worktree,
    [...refs].map(([ref, from]) => ({ ref, from, to: undefined })),
  );
}

/** Git removes the worktree's folder even if it was there before, and none of those made above it. */
function leaveAsFound(folder: string, outermost: string | undefined): void {
  if (outermost === undefined) mkdirSync(folder, { recursive: true });
  else {
    for (let path = folder; isWithin(outermost, path); path = dirname(path)) if (lstatIfExists(path)) rmdirSync(path);
  }
}
