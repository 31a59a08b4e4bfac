import type { Command } from 'commander';
import { planUndo } from '../../core/checkpoints/restore/plan';
import { repoOf } from '../input';
import { carryOutRestore, undoTitle } from '../restore';

export function register(program: Command): void {
  program
    .command('undo')
    .description('take back the last restore or revert; a second undo does it again')
    .option('--dry-run', 'only say what would change')
    .option('-y, --yes', 'do not ask')
    .action(async (_options: unknown, command: Command) => {
      const repo = await repoOf(command);
      const plan = await planUndo(repo);
      await carryOutRestore(command, repo, plan, undoTitle(plan));
    });
}
