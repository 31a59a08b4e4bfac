import { beginTests, finishTests } from '../../core/evidence/editor';
import type { OperationTable } from '../worker/protocol';

export const evidenceOperations = { beginTests, finishTests } satisfies OperationTable;
