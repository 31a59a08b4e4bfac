import { KEEP_REASONS } from '../../core/checkpoints/restore/model';
import { quotePath, shortId } from '../../core/platform/text';
import type { Resumed } from '../../core/workflows/resume';
import type { ResumedWorktree } from '../../core/workflows/resume-worktree';

export function describeWorktree(
  { branch }: Resumed,
  { path, head, gitBranch, kept, savepoint }: ResumedWorktree,
): string[] {
  const position = gitBranch === null ? 'with a detached HEAD' : `on the new Git branch ${gitBranch}`;
  return [
    `Made the worktree ${quotePath(path)} at ${shortId(head)}, ${position}.`,
    ...kept.map((file) => `  not brought: ${quotePath(file.path)} (${KEEP_REASONS[file.reason]})`),
    ...(savepoint === null ? [] : ['It has the Savepoint. `cairn load` there checks it against the files.']),
    `The next Session there continues ${branch === null ? 'detached: no Point branch will move' : `on ${branch}`}.`,
  ];
}

/** `branchOption` is how the reader names a branch. */
export function describeResumed({ branch, bound, readOnly }: Resumed, branchOption: string): string {
  if (readOnly !== undefined) return `Only reading: later Points will not follow from these. ${readOnly}`;
  const who = bound === 'session' ? 'This Session' : 'The next Session here';
  return branch === null
    ? `${who} continues detached: no branch will move. Add ${branchOption} to continue on one.`
    : `${who} continues on ${branch}.`;
}
