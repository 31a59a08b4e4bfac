import type { Feature } from '../cairn';
import { registerCommands } from '../ui/commands';
import { RepositoryTree } from '../ui/tree';
import { pointCommands } from './commands';
import { branchRows } from './rows';

export const points: Feature = (cairn) => [
  new RepositoryTree(cairn, { id: 'cairn.points', follows: 'points', rows: branchRows }),
  ...registerCommands(cairn, pointCommands),
];
