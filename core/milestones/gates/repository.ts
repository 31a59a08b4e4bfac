import { join } from 'node:path';
import type { Repo } from '../../git/repo';
import { resolveCommit } from '../../git/objects';
import { lstatIfExists } from '../../platform/files';
import { refuseAt, type Gate } from './gate';

export const stagedChanges: Gate = {
  code: 'staged-changes',
  check: ({ snapshot }) =>
    refuseAt(
      snapshot.index.filter(({ stage, intentToAdd }) => stage === 0 && !intentToAdd).map(({ path }) => path),
      'The index holds staged changes.',
      'Commit them, or unstage them with `git restore --staged`.',
    ),
};

export const conflicts: Gate = {
  code: 'conflicts',
  check: ({ snapshot }) =>
    refuseAt(
      snapshot.scan.entries.filter(({ stages }) => stages).map(({ path }) => path),
      'Files are unmerged.',
      'Resolve the conflicts, and commit with Git.',
    ),
};

/** What each leaves in the Git directory. */
const OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase or `git am`',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  sequencer: 'cherry-pick or revert',
  BISECT_LOG: 'bisect',
};

export async function operationUnderWay(repo: Repo): Promise<string | undefined> {
  // With reftable, these two are not files.
  const asRef = (name: string) => repo.config['extensions.refstorage'] && /^(CHERRY_PICK|REVERT)_HEAD$/.test(name);
  for (const [name, operation] of Object.entries(OPERATIONS)) {
    if (lstatIfExists(join(repo.gitDir, name)) || (asRef(name) && (await resolveCommit(repo, name)))) return operation;
  }
  return undefined;
}

export const gitOperation: Gate = {
  code: 'git-operation',
  async check({ repo }) {
    const operation = await operationUnderWay(repo);
    return operation ? [{ message: `A ${operation} is under way.`, hint: 'Finish or abort it first.' }] : [];
  },
};
