import type { CommandTable } from '../ui/commands';
import { comparePoints } from './compare';
import { showGraph } from './panels';

export const graphCommands: CommandTable = {
  'cairn.showGraph': showGraph,
  'cairn.comparePoints': comparePoints,
};
