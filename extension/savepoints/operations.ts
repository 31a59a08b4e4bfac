import { draftSavepoint } from '../../core/savepoints/draft';
import { refreshSavepoint, saveSavepoint } from '../../core/savepoints/save';
import { handoffText } from '../../core/savepoints/text';
import { loadSavepoint } from '../../core/savepoints/verify';
import type { OperationTable } from '../worker/protocol';

export const savepointOperations = {
  draftSavepoint,
  saveSavepoint,
  refreshSavepoint,
  loadSavepoint: (_, file: string) => loadSavepoint(file),
  handoffText: (_, file: string) => handoffText(file),
} satisfies OperationTable;
