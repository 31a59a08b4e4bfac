import { readGraph } from '../../core/workflows/graph';
import type { OperationTable } from '../worker/protocol';

export const graphOperations = { readGraph } satisfies OperationTable;
