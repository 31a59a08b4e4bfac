import { applyRestore } from '../../core/checkpoints/restore/apply';
import { planRestore, planUndo } from '../../core/checkpoints/restore/plan';
import type { OperationTable } from '../worker/protocol';

export const restoreOperations = { planRestore, planUndo, applyRestore } satisfies OperationTable;
