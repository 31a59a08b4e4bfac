import type { Feature } from '../cairn';
import { registerCommands } from '../ui/commands';
import { savepointCommands } from './commands';
import { followTerminals } from './running';
import { SavepointStatusBar } from './status-bar';

export const savepoints: Feature = (cairn) => [
  new SavepointStatusBar(cairn),
  ...followTerminals(),
  ...registerCommands(cairn, savepointCommands),
];
