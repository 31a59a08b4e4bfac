import type { Command } from 'commander';
import { changesNothing } from '../../core/checkpoints/restore/model';
import { planRevert } from '../../core/history/revert';
import { repoOf } from '../input';
import { warn } from '../output';
import { revertTitle } from '../reports/revert';
import { carryOutRestore, showPlan } from '../restore';

export function register(program: Command): void {
  program
    .command('revert')
    .description('take back what one turn did to the files, and keep every later edit')
    .argument('<point>', 'a turn Point, from `cairn log --all`')
    .option('--dry-run', 'only say what would change')
    .option('-y, --yes', 'do not ask')
    .action(async (point: string, _options: unknown, command: Command) => {
      const repo = await repoOf(command);
      const plan = await planRevert(repo, point);
      plan.warnings.forEach(warn);
      // An empty safety Checkpoint would hide the revert that did the work from `cairn undo`.
      if (changesNothing(plan)) showPlan(command, plan, revertTitle(plan));
      else await carryOutRestore(command, repo, plan, revertTitle(plan));
    });
}
