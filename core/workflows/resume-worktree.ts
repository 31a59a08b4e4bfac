import { mkdirSync, readdirSync, readFileSync, realpathSync, rmdirSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { readLedger } from '../checkpoints/ledger';
import { applyRestore } from '../checkpoints/restore/apply';
import type { Kept } from '../checkpoints/restore/model';
import { planRequest } from '../checkpoints/restore/plan';
import { listRefs, updateRefs } from '../git/refs';
import { openRepo, textSetting, toRepoPath, type Repo } from '../git/repo';
import { downloading, git } from '../git/run';
import { CairnError, toCairnError } from '../platform/errors';
import { lstatIfExists } from '../platform/files';
import { isWithin } from '../platform/paths';
import { checkBranchFits, createBranch } from '../points/branches';
import { pointBranchFor } from '../points/current';
import { requireFilesOfPoint, type PointFiles } from '../points/files';
import { streamPoints } from '../points/log';
import { DEFAULT_BRANCH } from '../points/refs';
import { bindResume } from '../recording/binding';
import { bringSavepoint } from '../savepoints/choose';
import { everyWorktree } from '../state/store';
import { resume, type Resumed, type ResumeRequest } from './resume';

export interface ResumedWorktree {
  path: string;
  head: string;
  /** Null when HEAD is detached. */
  gitBranch: string | null;
  filesFrom: PointFiles['from'];
  /** Files that are as in HEAD, or absent, and not as they were at the Point. */
  kept: Kept[];
  /** The Point whose Savepoint was put there. */
  savepoint: string | null;
}

/**
 * Resumes in a new Git worktree, with the first Point's HEAD and files and the latest Savepoint up to it.
 * The next Session there continues; this worktree and its Sessions stay as they are.
 */
export async function resumeInWorktree(
  repo: Repo,
  directory: string,
  request: Pick<ResumeRequest, 'points' | 'branch' | 'latest' | 'gitBranch'> = {},
): Promise<Resumed & { worktree: ResumedWorktree }> {
  const folder = resolve(repo.cwd, directory);
  requireFreeFolder(repo, folder);
  const { tips, reading, ...resumed } = await resume(repo, { ...request, peek: true });
  const isOfOther = request.gitBranch !== undefined && request.branch === undefined;
  const branch = isOfOther ? await pointBranchFor(repo, request.gitBranch) : resumed.branch;
  const [tip] = tips;
  if (tip === undefined) {
    throw new CairnError(
      'unknown-point',
      `There are no Points on ${branch ?? DEFAULT_BRANCH} to make a worktree from.`,
      {
        next: [{ action: 'fetch' }, { action: 'list-points', lead: 'To name another' }],
      },
    );
  }
  const isNew =
    branch !== null &&
    branch === request.branch &&
    !(await checkBranchFits(repo, branch)).some(({ name }) => name === branch);
  const { from, moment: source } = await requireFilesOfPoint(repo, tip);
  const { head } = source;
  if (head === null) {
    throw new CairnError('no-commit', `${source.name} is from before the first commit, and a worktree needs one.`, {
      next: { action: 'rewind', point: tip, lead: 'To bring its files here instead' },
    });
  }
  const gitBranch = await freeGitBranch(repo, request.branch);

  return withNewWorktree(repo, { folder, head, gitBranch }, async (worktree) => {
    const restore = { source, staged: true, description: `Before bringing the files of ${source.name}` };
    const { kept } = await applyRestore(worktree, await planRequest(worktree, restore));
    const savepoint = await bringLatestSavepoint(worktree, tip);
    await bindResume(worktree, undefined, { points: tips, branch, reading });
    // Last, since it is the one step that removing the worktree does not take back.
    if (isNew) await createBranch(repo, branch, tip);
    const made = { path: worktree.root, head, gitBranch, filesFrom: from, kept, savepoint };
    return { tips, branch, reading, bound: 'next-session', worktree: made };
  });
}

/** A direction that was given a name gets a Git branch too, unless the project already means something by it. */
async function freeGitBranch(repo: Repo, name: string | undefined): Promise<string | null> {
  if (name === undefined || name === DEFAULT_BRANCH) return null;
  const refs = await listRefs(repo, 'refs/heads/', 'refs/tags/', 'refs/remotes/');
  const taken = [...refs.keys()].map((ref) => ref.replace(/^refs\/(heads|tags|remotes\/[^/]+)\//, ''));
  return taken.some((other) => `${other}/`.startsWith(`${name}/`) || name.startsWith(`${other}/`)) ? null : name;
}

/** Where the latest was forgotten, there is none: an earlier one would pass for it. */
async function bringLatestSavepoint(worktree: Repo, tip: string): Promise<string | null> {
  for await (const { id, kind } of streamPoints(worktree, { from: [tip] }))
    if (kind === 'savepoint') return (await bringSavepoint(worktree, id)) ? id : null;
  return null;
}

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
  let above = folder;
  while (!lstatIfExists(above) && above !== dirname(above)) above = dirname(above);
  if (statSync(above, { throwIfNoEntry: false })?.isDirectory() !== true)
    refuse(`cannot be made, since ${above} is not a folder`);
  const real = join(realpathSync(above), relative(above, folder), '.git');
  const isLockedHere = ({ gitDir }: { gitDir: string }) =>
    lstatIfExists(join(gitDir, 'locked')) &&
    resolve(gitDir, readFileSync(join(gitDir, 'gitdir'), 'utf8').trim()) === real;
  if (everyWorktree(repo).some(isLockedHere)) refuse('belongs to a locked worktree');
}

/** Adds a Git worktree and has `fill` finish it. If either fails, all that was made goes again. */
async function withNewWorktree<T>(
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
    // Git still lists a worktree whose folder was deleted by hand, and gives its place away only by force.
    await git(downloading(repo), ['worktree', 'add', '--quiet', '--force', ...place], { config });
    undo.push(() => git({ ...repo, signal: undefined }, ['worktree', 'remove', '--force', '--', folder]));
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
