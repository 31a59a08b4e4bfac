import type { CommandTable } from '../ui/commands';
import { copyHandoff, openHandoff, openSavepoint } from './handoff';
import { loadSavepoint } from './load';
import { restoreSavepointFiles } from './restore';
import { createSavepoint, refreshSavepoint } from './save';

export const savepointCommands: CommandTable = {
  'cairn.createSavepoint': createSavepoint,
  'cairn.refreshSavepoint': refreshSavepoint,
  'cairn.loadSavepoint': loadSavepoint,
  'cairn.restoreSavepointFiles': restoreSavepointFiles,
  'cairn.openSavepoint': openSavepoint,
  'cairn.copyHandoff': copyHandoff,
  'cairn.openHandoff': openHandoff,
};
