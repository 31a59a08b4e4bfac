import type { Feature } from '../cairn';
import { registerCommands } from '../ui/commands';
import { RepositoryTree } from '../ui/tree';
import { checkpointCommands } from './commands';
import { checkpointRows } from './rows';

export const checkpoints: Feature = (cairn) => [
  new RepositoryTree(cairn, { id: 'cairn.checkpoints', follows: 'checkpoints', rows: checkpointRows }),
  ...registerCommands(cairn, checkpointCommands),
];
