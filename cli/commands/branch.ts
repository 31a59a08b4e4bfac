import type { Command } from 'commander';
import { plural, shortId } from '../../core/platform/text';
import { createBranch, listBranches, planBranchDeletion } from '../../core/points/branches';
import { currentPointBranch } from '../../core/points/current';
import { deleteBranch, renameBranch } from '../../core/recording/binding';
import { confirm, repoOf } from '../input';
import { respond } from '../output';
import { describeBranches, describeCreatedBranch } from '../reports/points';

export function addBranchCommand(program: Command): void {
  const branch = program.command('branch').description('list, create, rename or delete Point branches');

  branch
    .command('list', { isDefault: true })
    .description('list the branches')
    .allowExcessArguments()
    .action(async (_options: unknown, command: Command) => {
      const [stray] = command.args;
      if (stray !== undefined)
        command.error(`error: unknown command '${stray}'\nTo make a branch: cairn branch create NAME`);
      respond(command, await listBranches(await repoOf(command)), describeBranches);
    });

  branch
    .command('create')
    .description('start a branch at a Point')
    .argument('<name>', 'the new branch')
    .argument('[point]', 'a Point or branch (default: the current Point branch)')
    .action(async (name: string, point: string | undefined, _options: unknown, command: Command) => {
      const repo = await repoOf(command);
      const created = await createBranch(repo, name, point ?? (await currentPointBranch(repo)));
      respond(command, created, describeCreatedBranch);
    });

  branch
    .command('rename')
    .description('give a branch another name')
    .argument('<old>', 'its name now')
    .argument('<new>', 'its new name')
    .action(async (oldName: string, name: string, _options: unknown, command: Command) => {
      respond(
        command,
        await renameBranch(await repoOf(command), oldName, name),
        () => `Renamed ${oldName} to ${name}.`,
      );
    });

  branch
    .command('delete')
    .description('delete a branch, asking first if nothing else keeps its Points')
    .argument('<name>', 'the branch')
    .option('-y, --yes', 'do not ask')
    .action(async (name: string, _options: unknown, command: Command) => {
      const repo = await repoOf(command);
      const plan = await planBranchDeletion(repo, name);
      if (plan.orphaned > 0)
        await confirm(command, `Only ${name} keeps ${plural(plan.orphaned, 'Point')}.`, 'Delete it?');
      await deleteBranch(repo, plan);
      respond(
        command,
        plan,
        ({ tip }) => `Deleted ${name}. To bring it back: cairn branch create ${name} ${shortId(tip)}`,
      );
    });
}
