import { join } from 'node:path';
import { isObjectId } from '../../git/objects';
import type { Repo } from '../../git/repo';
import { lstatIfExists } from '../../platform/files';
import { relinkCommits } from '../../points/links';
import { recordFailure, recordSuccess } from '../../recording/activity';
import { recordCommit } from '../../recording/commits';
import type { GitHook } from '../../setup/git-hooks';

/** Each resolves to the number of Points that it made. */
const HANDLERS: Record<GitHook, (repo: Repo, input: string) => Promise<number>> = {
  'post-commit': async (repo) => {
    // A rebase replays work that has its Points already. `post-rewrite` links them when it ends.
    const rebasing = ['rebase-merge', 'rebase-apply'].some((name) => lstatIfExists(join(repo.gitDir, name)));
    return rebasing ? 0 : (await recordCommit(repo)).length;
  },
  'post-rewrite': (repo, input) => {
    const pairs = input.split('\n').map((line) => line.split(' ', 2));
    return relinkCommits(
      repo,
      pairs.filter((pair): pair is [string, string] => pair.length === 2 && pair.every(isObjectId)),
    );
  },
};

/** The commit is made already, so a failure is kept for `status` and not thrown. */
export async function onGitHook(repo: Repo, hook: GitHook, input: string): Promise<void> {
  try {
    if ((await HANDLERS[hook](repo, input)) > 0) await recordSuccess(repo, 'git');
  } catch (error) {
    await recordFailure(repo, 'git', hook, error);
  }
}
