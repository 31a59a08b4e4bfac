import type { RewindPlan } from '../../core/workflows/rewind';

export const rewindTitle = ({ restore, branch }: RewindPlan): string =>
  `Rewind to ${restore.request.source.name}, on the new branch ${branch}`;
