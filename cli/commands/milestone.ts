import { Option, type Command } from 'commander';
import type { Caller } from '../../core/milestones/caller';
import { commitMilestone } from '../../core/milestones/commit/milestone';
import { listMilestones, showMilestone } from '../../core/milestones/history';
import { initMilestones, type InitRequest } from '../../core/milestones/init';
import { MODES } from '../../core/milestones/model';
import { POLICY_FILE } from '../../core/milestones/policy-file';
import { planMilestoneRestore, revertMilestone } from '../../core/milestones/revert';
import { milestoneStatus } from '../../core/milestones/status';
import { oneLine, quotePath, shortId, timeAgo } from '../../core/platform/text';
import { restoreFiles } from '../../core/recording/restore-files';
import { repoOf, wholeNumber } from '../input';
import { respond, table, warn } from '../output';
import { describeCommitted, describeInit, describeStatus, indented } from '../reports/milestone';
import { describeRestored, restoreTitle } from '../restore';

const SESSION = ['--session <id>', "judge this Session's latest turn"] as const;

export function addMilestoneCommand(program: Command): void {
  const milestone = program.command('milestone').description("commit a turn's work when every gate passes");

  milestone
    .command('init')
    .description('choose the mode for this repository')
    .addOption(new Option('--mode <mode>', 'who may commit a milestone').choices(MODES).default('smart'))
    .option('--shared', `also write the mode to ${POLICY_FILE}`)
    .action(async (options: InitRequest, command: Command) => {
      respond(command, await initMilestones(await repoOf(command), options), describeInit);
    });

  milestone
    .command('status')
    .description('say what would be committed, and everything that stands in the way')
    .option(...SESSION)
    .action(async (options: Caller, command: Command) => {
      respond(command, await milestoneStatus(await repoOf(command), options), describeStatus);
    });

  milestone
    .command('commit')
    .description("run the gates, and commit the turn's changes")
    .requiredOption('-m, --message <text>', 'the commit message; each further one adds a paragraph', paragraphs)
    .option(...SESSION)
    .action(async (options: Caller & { message: string }, command: Command) => {
      const made = await commitMilestone(await repoOf(command), options);
      made.warnings.forEach(warn);
      respond(command, made, describeCommitted);
    });

  milestone
    .command('list')
    .description("list the milestones in HEAD's history, newest first")
    .option('-n, --limit <count>', 'at most this many', wholeNumber)
    .action(async ({ limit }: { limit?: number }, command: Command) => {
      respond(command, await listMilestones(await repoOf(command), limit), (milestones) =>
        milestones.length === 0
          ? 'No milestones yet.'
          : table(milestones.map((each) => [shortId(each.commit), timeAgo(each.createdAt), oneLine(each.subject)])),
      );
    });

  milestone
    .command('show')
    .description("show a milestone's message, validation and files")
    .argument('<rev>')
    .action(async (revision: string, _options: unknown, command: Command) => {
      respond(command, await showMilestone(await repoOf(command), revision), (shown) => [
        `Milestone ${shown.commit} by ${shown.author}, ${timeAgo(shown.createdAt)}`,
        ...['', shown.message, ''],
        ...table(shown.files.map(({ path, change }) => [change, quotePath(path)])),
      ]);
    });

  milestone
    .command('restore')
    .description('bring back files as a milestone has them, unless they have uncommitted changes')
    .usage('[options] <rev> -- <path...>')
    .argument('<rev>')
    .argument('<path...>')
    .action(async (revision: string, paths: string[], _options: unknown, command: Command) => {
      const repo = await repoOf(command);
      const plan = await planMilestoneRestore(repo, revision, paths);
      respond(command, await restoreFiles(repo, plan), (result) =>
        describeRestored(result, restoreTitle(plan), '`cairn undo`'),
      );
    });

  milestone
    .command('revert')
    .description('take a milestone back with an inverse commit')
    .argument('<rev>')
    .action(async (revision: string, _options: unknown, command: Command) => {
      const made = await revertMilestone(await repoOf(command), revision);
      made.warnings.forEach(warn);
      respond(command, made, ({ commit, reverted, paths }) => [
        `Committed ${shortId(commit)}, which takes back ${shortId(reverted)}.`,
        ...indented(paths),
      ]);
    });
}

function paragraphs(text: string, earlier: string | undefined): string {
  return earlier === undefined ? text : `${earlier}\n\n${text}`;
}
