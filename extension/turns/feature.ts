import type { Feature } from '../cairn';
import { registerCommands } from '../ui/commands';
import { turnCommands } from './commands';

export const turns: Feature = (cairn) => registerCommands(cairn, turnCommands);
