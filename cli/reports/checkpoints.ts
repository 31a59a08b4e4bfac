import type { ListedCheckpoint } from '../../core/checkpoints/find';
import { describeSkipped, type Skipped } from '../../core/checkpoints/model';
import { shortId, timeAgo } from '../../core/platform/text';
import { table } from '../output';

export const describeCreatedCheckpoint = (created: { id: string; number: number; skipped: Skipped[] }): string[] => [
  `Created Checkpoint ${created.number} (${shortId(created.id)}).`,
  ...describeSkipped(created.skipped).map((line) => `  ${line}`),
];

export const checkpointRows = (checkpoints: ListedCheckpoint[]): string[] =>
  table(
    checkpoints.map((each) => [
      each.kind === 'claudekit' ? each.stash : each.removedWorktree ? '-' : `${each.number}`,
      shortId(each.id),
      each.kind,
      timeAgo(each.createdAt),
      each.kind !== 'claudekit' && each.removedWorktree ? `(removed worktree) ${each.description}` : each.description,
    ]),
  );
