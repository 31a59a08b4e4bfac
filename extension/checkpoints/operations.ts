import { diffCheckpoints, listFileVersions, showCheckpoint } from '../../core/checkpoints/compare';
import { createCheckpoint } from '../../core/checkpoints/create';
import { listAllCheckpoints } from '../../core/checkpoints/find';
import { deleteCheckpoints, pruneCheckpoints } from '../../core/checkpoints/retention';
import type { OperationTable } from '../worker/protocol';

export const checkpointOperations = {
  listAllCheckpoints,
  showCheckpoint,
  diffCheckpoints,
  listFileVersions,
  deleteCheckpoints,
  pruneCheckpoints,
  createCheckpoint: async (repo, description: string) => {
    const { checkpoint, skipped } = await createCheckpoint(repo, { kind: 'manual', description });
    return { checkpoint, skipped };
  },
} satisfies OperationTable;
