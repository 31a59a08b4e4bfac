import type { Command } from 'commander';
import type { ListedCheckpoint } from '../core/checkpoints/find';
import { describeResume, HEAD_CHANGED, listRestore, summarizeRestore } from '../core/checkpoints/restore/describe';
import { changesNothing, isIdle, type RestorePlan, type RestoreResult } from '../core/checkpoints/restore/model';
import type { Repo } from '../core/git/repo';
import { quotePath, section, timeAgo } from '../core/platform/text';
import { underWayWarnings } from '../core/recording/under-way';
import { restoreFiles } from '../core/recording/restore-files';
import { confirm } from './input';
import { respond, warn } from './output';

export const PREVIEWED = 40;

export const restoreTitle = (plan: RestorePlan): string => `Restore of ${plan.request.source.name}`;

export const undoTitle = ({ undoes }: { undoes: ListedCheckpoint }): string =>
  `Back to "${undoes.description}" (${timeAgo(undoes.createdAt)})`;

/** Previews a plan, asks, and carries it out, for every command that changes the files. `title` says what it does. */
export async function carryOutRestore(
  command: Command,
  repo: Repo,
  plan: RestorePlan,
  title: string,
  apply = restoreFiles,
): Promise<void> {
  await warnOfTurns(repo, plan);
  if (command.opts<{ dryRun?: boolean }>().dryRun) {
    showPlan(command, plan, title);
    return;
  }
  if (!isIdle(plan)) await confirm(command, describePlan(plan, title, PREVIEWED).join('\n'), 'Go ahead?');
  respond(command, await apply(repo, plan), (result) => [
    ...describeRestored(result, title, '`cairn undo`'),
    ...resumeLines(plan),
  ]);
}

export async function warnOfTurns(repo: Repo, plan: RestorePlan): Promise<void> {
  if (!changesNothing(plan)) (await underWayWarnings(repo)).forEach(warn);
}

export const resumeLines = ({ request }: RestorePlan): string[] => request.resumes?.map(describeResume) ?? [];

function showPlan(command: Command, plan: RestorePlan, title: string): void {
  const { written, merged, conflicted, deleted, edited, kept, staged, headChanged } = plan;
  respond(command, { written, merged, conflicted, deleted, edited, kept, staged, headChanged, safety: null }, () =>
    describePlan(plan, title),
  );
}

const files = (outcome: Parameters<typeof listRestore>[0], limit?: number) =>
  listRestore(outcome, limit).map((line) => `  ${line}`);

export const describePlan = (plan: RestorePlan, title: string, limit?: number): string[] => [
  `${title}: ${summarizeRestore(plan, 'planned')}.`,
  ...files(plan, limit),
  ...(plan.headChanged ? [HEAD_CHANGED] : []),
  ...resumeLines(plan),
];

/** `undo` is how the reader takes a restore back. */
export const describeRestored = (result: RestoreResult, title: string, undo: string): string[] => [
  `${title}: ${summarizeRestore(result, 'done')}.`,
  ...files({ ...result, kept: [] }, PREVIEWED),
  ...files({ ...result, written: [], merged: [], conflicted: [], deleted: [], staged: [] }),
  ...(result.headChanged ? [HEAD_CHANGED] : []),
  ...section('Resolve the conflict markers in:', result.conflicted?.map(quotePath) ?? [], Infinity),
  ...(changesNothing(result) ? [] : [`${undo} takes this back.`]),
];
