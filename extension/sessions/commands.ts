import type { CommandTable } from '../ui/commands';
import { saveSession } from './save';

export const sessionCommands: CommandTable = {
  'cairn.saveSession': saveSession,
};
