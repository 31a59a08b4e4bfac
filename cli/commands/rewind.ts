import type { Command } from 'commander';
import { changesNothing } from '../../core/checkpoints/restore/model';
import { applyRewind, planRewind } from '../../core/workflows/rewind';
import { confirm, repoOf } from '../input';
import { respond } from '../output';
import { describePlan, describeRestored, PREVIEWED } from '../restore';
import { describeResumed } from '../reports/resume';
import { rewindTitle } from '../reports/rewind';

export function register(program: Command): void {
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
      if (options.dryRun) {
        const { written, deleted, kept, staged, headChanged } = restore;
        const preview = { written, deleted, kept, staged, headChanged, safety: null, point, branch };
        respond(command, preview, () => describePlan(restore, title));
        return;
      }
      if (!changesNothing(restore))
        await confirm(command, describePlan(restore, title, PREVIEWED).join('\n'), 'Go ahead?');
      respond(command, await applyRewind(repo, plan, options), (result) => [
        ...describeRestored(result, title, 'For the files, `cairn undo`'),
        describeResumed({ ...result, tips: [point] }, '--branch NAME'),
      ]);
    });
}
