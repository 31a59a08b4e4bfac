import type { Command } from 'commander';
import { applyForget } from '../../core/forget/apply';
import { describeForget, describeForgotten } from '../../core/forget/describe';
import { planForget } from '../../core/forget/plan';
import { confirm, repoOf } from '../input';
import { respond } from '../output';

export function register(program: Command): void {
  program
    .command('forget')
    .description('remove a Session or one event from the local Points, for good')
    .argument('<session|address>', "a Session's id, its start or AGENT/ID; or POINT:LINE")
    .option('-y, --yes', 'do not ask')
    .action(async (name: string, _options: unknown, command: Command) => {
      const repo = await repoOf(command);
      const plan = await planForget(repo, name);
      await confirm(command, describeForget(plan), 'Forget it?');
      respond(command, await applyForget(repo, plan), (result) => describeForgotten(plan, result));
    });
}
