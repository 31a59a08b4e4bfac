import type { Command } from 'commander';
import { readStatus } from '../../core/workflows/status';
import { repoOf } from '../input';
import { respond } from '../output';
import { describeStatus } from '../reports/status';

export function register(program: Command): void {
  program
    .command('status')
    .description('show the Savepoint, Checkpoints, Points, observed results and agents of this worktree')
    .action(async (_options: unknown, command: Command) => {
      respond(command, await readStatus(await repoOf(command)), describeStatus);
    });
}
