import type { OperationTable } from '../worker/protocol';

export const repositoryOperations = {
  locateRepo: ({ root, gitDir, commonDir }) => ({ root, gitDir, commonDir }),
} satisfies OperationTable;
