import type { Command } from 'commander';
import { readStatus } from '../../core/workflows/status';
import { repoOf } from '../input';
import { respond } from '../output';
import { describeCheck, describeStatus } from '../reports/status';

export function addStatusCommand(program: Command): void {
  program
    .command('status')
    .description('show the Savepoint, Checkpoints, Points, observed results and agents of this worktree')
    .option('--check', 'test that turns and commits are recorded, and give each problem its fix; exits 1 on any')
    .action(async ({ check }: { check?: boolean }, command: Command) => {
      const repo = await repoOf(command);
      if (!check) {
        respond(command, await readStatus(repo), describeStatus);
        return;
      }
      const result = await (await import('../../core/workflows/check')).checkRecording(repo);
      respond(command, result, describeCheck);
      if (result.problems.length > 0) process.exitCode = 1;
    });
}
