import { readFileAt } from '../../core/git/objects';
import type { OperationTable } from '../worker/protocol';

export const revisionOperations = { readFileAt } satisfies OperationTable;
