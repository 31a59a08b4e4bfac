import { listBranches } from '../../core/points/branches';
import { logPoints } from '../../core/points/log';
import type { OperationTable } from '../worker/protocol';

export const pointOperations = { listBranches, logPoints } satisfies OperationTable;
