import type { Command } from 'commander';
import { changesNothing } from '../../core/checkpoints/restore/model';
import { patchOfPlan } from '../../core/history/patch';
import { planRevert } from '../../core/history/revert';
import { applyRewind, planRewind } from '../../core/workflows/resume';
import { applyUndo, planUndo } from '../../core/workflows/undo';
import { confirm, repoOf } from '../input';
import { respond, wantsJson, warn } from '../output';
import { describeResumed, revertTitle, rewindTitle } from '../reports/points';
import { carryOutRestore, describePlan, describeRestored, PREVIEWED, undoTitle, warnOfTurns } from '../restore';

export function addUndoCommand(program: Command): void {
  program
    .command('undo')
    .description('take back the last restore or revert; a second undo does it again')
    .option('--dry-run', 'only say what would change')
    .option('-y, --yes', 'do not ask')
    .action(async (_options: unknown, command: Command) => {
      const repo = await repoOf(command);
      const plan = await planUndo(repo);
      await carryOutRestore(command, repo, plan, undoTitle(plan), applyUndo);
    });
}

export function addRevertCommand(program: Command): void {
  program
    .command('revert')
    .description('take back what one turn did to the files, and keep every later edit')
    .argument('<point>', 'a turn Point, from `cairn log`')
    .argument('[paths...]', 'only these files and folders, after --')
    .option('--merge', 'write conflict markers where later edits conflict')
    .option('-p, --patch', 'print the diff that it would apply')
    .option('--dry-run', 'only say what would change')
    .option('-y, --yes', 'do not ask')
    .action(async (point: string, paths: string[], options: { patch?: boolean; merge?: boolean }, command: Command) => {
      const repo = await repoOf(command);
      const plan = await planRevert(repo, point, { paths, merge: options.merge });
      plan.warnings.forEach(warn);
      if (options.patch && !wantsJson(command)) respond(command, await patchOfPlan(repo, plan), String);
      await carryOutRestore(command, repo, plan, revertTitle(plan));
    });
}

export function addRewindCommand(program: Command): void {
  program
    .command('rewind')
    .description("bring back a Point's files, and continue from it on a new Point branch")
    .argument('<point>', 'a Point id, branch or fetched branch')
    .requiredOption('--branch <name>', 'the Point branch to start there')
    .option('--session <id>', 'the Session that continues (default: the calling one)')
    .option('--dry-run', 'only say what would change')
    .option('-y, --yes', 'do not ask')
    .action(async (name: string, options: { branch: string; session?: string; dryRun?: boolean }, command: Command) => {
      const repo = await repoOf(command);
      const plan = await planRewind(repo, name, options.branch);
      const { point, branch, restore } = plan;
      const title = rewindTitle(plan);
      await warnOfTurns(repo, restore);
      if (options.dryRun) {
        const { written, deleted, kept, staged, headChanged } = restore;
        const preview = { written, deleted, kept, staged, headChanged, safety: null, point, branch };
        respond(command, preview, () => describePlan(restore, title));
        return;
      }
      if (!changesNothing(restore))
        await confirm(command, describePlan(restore, title, PREVIEWED).join('\n'), 'Go ahead?');
      respond(command, await applyRewind(repo, plan, options), (result) => [
        ...describeRestored(result, title, '`cairn undo`'),
        describeResumed({ ...result, tips: [point] }, '--branch NAME'),
      ]);
    });
}
