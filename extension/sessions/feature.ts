import type { Feature } from '../cairn';
import { registerCommands } from '../ui/commands';
import { sessionCommands } from './commands';

export const sessions: Feature = (cairn) => registerCommands(cairn, sessionCommands);
