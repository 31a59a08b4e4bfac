import type { Command } from 'commander';
import { planRevert } from '../../core/turns/revert';
import { repoOf } from '../input';
import { warn } from '../output';
import { carryOutRestore } from '../restore';
import { revertTitle } from '../reports/revert';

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
      await carryOutRestore(command, repo, plan, revertTitle(plan));
    });
}
