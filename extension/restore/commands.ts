import type { CommandTable } from '../ui/commands';
import { undoRestore } from './undo';

export const restoreCommands: CommandTable = {
  'cairn.undoRestore': undoRestore,
};
