import { findPrivateFiles } from '../../core/sharing/private-files';
import type { OperationTable } from '../worker/protocol';

export const repositoryOperations = {
  locateRepo: ({ root, gitDir, commonDir }) => ({ root, gitDir, commonDir }),
  ignoresAll: async (repo, files: string[]) => (await findPrivateFiles(repo, files)).length === files.length,
} satisfies OperationTable;
