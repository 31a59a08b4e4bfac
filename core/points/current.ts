import { currentGitBranch, defaultGitBranch, listGitBranches, renamings } from '../git/branches';
import { booleanSetting, textSetting, type Repo } from '../git/repo';
import { git } from '../git/run';
import { isReadOnly } from '../platform/errors';
import { clashWith, listBranches, renameBranchRef } from './branches';
import { DEFAULT_BRANCH, isBranchName } from './refs';

const SETTING = 'cairn.followGitBranch';

export const followsGitBranch = (repo: Repo): boolean => booleanSetting(repo, SETTING, false);

/** Nobody has turned it on or off. */
export const mayFollowGitBranch = (repo: Repo): boolean => textSetting(repo, SETTING) === undefined;

export async function followGitBranch(repo: Repo): Promise<void> {
  await git(repo, ['config', '--local', '--replace-all', SETTING, 'true']);
}

/** What a command means when it is given no Point branch. It need not exist yet. List the branches only after this. */
export const currentPointBranch = async (repo: Repo): Promise<string> =>
  followsGitBranch(repo) ? pointBranchFor(repo, await currentGitBranch(repo)) : DEFAULT_BRANCH;

/** Where the work of a Git branch goes. If that was renamed, its Point branch is renamed now, where that can be written. */
export async function pointBranchFor(repo: Repo, gitBranch: string | undefined): Promise<string> {
  if (!followsGitBranch(repo) || gitBranch === undefined || !isBranchName(gitBranch)) return DEFAULT_BRANCH;
  const [usual, branches] = await Promise.all([defaultGitBranch(repo), listBranches(repo)]);
  if (gitBranch === usual) return DEFAULT_BRANCH;
  // `master` is taken, and Git cannot keep `fix/cart` beside an old `fix`.
  const spare = `git-${gitBranch.replaceAll('/', '-')}`;
  const isTaken = gitBranch === DEFAULT_BRANCH || clashWith(repo, gitBranch, branches) !== undefined;
  const others = branches.filter(({ name }) => name !== DEFAULT_BRANCH);
  if (isTaken || others.some(({ name }) => name === spare)) return spare;
  if (others.length === 0 || branches.some(({ name }) => name === gitBranch)) return gitBranch;

  const [renamed, living] = await Promise.all([renamings(repo), listGitBranches(repo)]);
  const former = others.find(({ name }) => !living.has(name) && renamed(name) === gitBranch)?.name;
  try {
    if (former !== undefined) await renameBranchRef(repo, former, gitBranch);
    return gitBranch;
  } catch (error) {
    if (isReadOnly(error) && former !== undefined) return former;
    throw error;
  }
}
