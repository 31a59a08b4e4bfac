import { resolve } from 'node:path';
import { applyRestore } from '../checkpoints/restore/apply';
import type { Kept } from '../checkpoints/restore/model';
import { planRequest } from '../checkpoints/restore/plan';
import { readObjects } from '../git/objects';
import { listRefs } from '../git/refs';
import type { Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { formatBytes, shortId } from '../platform/text';
import { checkBranchFits, createBranch } from '../points/branches';
import { requireFilesOfPoint, type PointFiles } from '../points/files';
import { streamPoints } from '../points/log';
import { DEFAULT_BRANCH } from '../points/refs';
import { bindResume } from '../recording/binding';
import { MAX_FILE_BYTES } from '../savepoints/format/read';
import { CHANGES_DETAIL, defaultSavepointPath } from '../savepoints/location';
import { SAVEPOINT_IN_POINT } from '../savepoints/record';
import { writeSavepoint } from '../savepoints/write/target';
import { requireFreeFolder, withNewWorktree } from './new-worktree';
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
  request: Pick<ResumeRequest, 'points' | 'branch'> = {},
): Promise<Resumed & { worktree: ResumedWorktree }> {
  const folder = resolve(repo.cwd, directory);
  requireFreeFolder(repo, folder);
  const { tips, branch } = await resume(repo, { points: request.points, branch: request.branch, peek: true });
  const [tip] = tips;
  if (tip === undefined) {
    throw new CairnError('unknown-point', `There are no Points on ${DEFAULT_BRANCH} to make a worktree from.`, {
      hint: 'Run `cairn fetch`, or name one from `cairn log --all`.',
    });
  }
  const isNew = branch !== null && !(await checkBranchFits(repo, branch)).some(({ name }) => name === branch);
  const { from, moment: source } = await requireFilesOfPoint(repo, tip);
  const { head } = source;
  if (head === null) {
    throw new CairnError('no-commit', `${source.name} is from before the first commit, and a worktree needs one.`, {
      hint: `\`cairn rewind ${shortId(tip)} --branch NAME\` brings its files here instead.`,
    });
  }
  const gitBranch = await freeGitBranch(repo, request.branch);

  return withNewWorktree(repo, { folder, head, gitBranch }, async (worktree) => {
    const restore = { source, staged: true, description: `Before bringing the files of ${source.name}` };
    const { kept } = await applyRestore(worktree, await planRequest(worktree, restore));
    const savepoint = await bringSavepoint(worktree, tip);
    await bindResume(worktree, undefined, { points: tips, branch });
    // Last, since it is the one step that removing the worktree does not take back.
    if (isNew) await createBranch(repo, branch, tip);
    const made = { path: worktree.root, head, gitBranch, filesFrom: from, kept, savepoint };
    return { tips, branch, bound: 'next-session', worktree: made };
  });
}

/** A direction that was given a name gets a Git branch too, unless the project already means something by it. */
async function freeGitBranch(repo: Repo, name: string | undefined): Promise<string | null> {
  if (name === undefined || name === DEFAULT_BRANCH) return null;
  const refs = await listRefs(repo, 'refs/heads/', 'refs/tags/', 'refs/remotes/');
  const taken = [...refs.keys()].map((ref) => ref.replace(/^refs\/(heads|tags|remotes\/[^/]+)\//, ''));
  return taken.some((other) => `${other}/`.startsWith(`${name}/`) || name.startsWith(`${other}/`)) ? null : name;
}

/** Only the two files that a save writes are taken, whatever else a fetched Point holds. */
async function bringSavepoint(worktree: Repo, tip: string): Promise<string | null> {
  for await (const { id, kind } of streamPoints(worktree, { from: [tip] })) {
    if (kind !== 'savepoint') continue;
    const names = [`${id}:${SAVEPOINT_IN_POINT}`, `${id}:savepoint/${CHANGES_DETAIL}`];
    const [text, changes] = (await readObjects(worktree, names, MAX_FILE_BYTES)).map((file) => {
      if (!file || (file.type === 'blob' && file.content)) return file?.content?.toString();
      const problem = `is not a file of at most ${formatBytes(MAX_FILE_BYTES)}`;
      throw new CairnError('damaged-point', `The Savepoint of Point ${shortId(id)} ${problem}.`);
    });
    // It was forgotten, and an earlier one would pass for it.
    if (text === undefined) return null;
    const details: Record<string, string> = changes === undefined ? {} : { [CHANGES_DETAIL]: changes };
    await writeSavepoint(defaultSavepointPath(worktree), { text, details });
    return id;
  }
  return null;
}
