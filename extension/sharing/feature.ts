import type { Feature } from '../cairn';
import { registerCommands } from '../ui/commands';
import { sharingCommands } from './commands';

export const sharing: Feature = (cairn) => registerCommands(cairn, sharingCommands);
