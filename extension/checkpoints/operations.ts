import { createCheckpoint } from '../../core/checkpoints/create';
import { listCheckpoints } from '../../core/checkpoints/list';
import type { OperationTable } from '../worker/protocol';

export const checkpointOperations = {
  listCheckpoints,
  createCheckpoint: async (repo, description: string) => {
    const { checkpoint, skipped } = await createCheckpoint(repo, { kind: 'manual', description });
    return { checkpoint, skipped };
  },
} satisfies OperationTable;
