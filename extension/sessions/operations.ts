import { stash } from '../../core/recording/stash';
import { listSessions } from '../../core/recording/unsaved';
import type { OperationTable } from '../worker/protocol';

export const sessionOperations = {
  stash,
  listSessions: (repo, workspaceStorage: string[]) => listSessions(repo, { root: repo.root, workspaceStorage }),
} satisfies OperationTable;
