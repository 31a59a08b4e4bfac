import type { Feature } from '../cairn';
import { registerCommands } from '../ui/commands';
import { restoreCommands } from './commands';

export const restore: Feature = (cairn) => registerCommands(cairn, restoreCommands);
