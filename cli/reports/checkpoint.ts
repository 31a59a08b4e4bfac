import { describeSkipped, type Skipped } from '../../core/checkpoints/model';
import { shortId } from '../../core/platform/text';

export const describeCreatedCheckpoint = (created: { id: string; number: number; skipped: Skipped[] }): string[] => [
  `Created Checkpoint ${created.number} (${shortId(created.id)}).`,
  ...describeSkipped(created.skipped).map((line) => `  ${line}`),
];
