import { stash } from '../../core/points/saving/stash';
import { listSessions } from '../../core/points/saving/unsaved';
import type { OperationTable } from '../worker/protocol';

export const sessionOperations = {
  stash,
  listSessions: (repo, workspaceStorage: string[]) => listSessions(repo, { root: repo.root, workspaceStorage }),
} satisfies OperationTable;
