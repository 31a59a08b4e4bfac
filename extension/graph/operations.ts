import { comparePoints } from '../../core/workflows/compare-points';
import { readGraph } from '../../core/workflows/graph';
import type { OperationTable } from '../worker/protocol';
import { readerOperations } from './reader-operations';

export const graphOperations = { readGraph, comparePoints, ...readerOperations } satisfies OperationTable;
