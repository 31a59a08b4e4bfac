import type { Command } from 'commander';
import { applyRestore } from '../core/checkpoints/restore/apply';
import { HEAD_CHANGED, listRestore, summarizeRestore } from '../core/checkpoints/restore/describe';
import { changesNothing, type RestorePlan } from '../core/checkpoints/restore/model';
import type { Repo } from '../core/git/repo';
import { confirm } from './input';
import { respond } from './output';

const PREVIEWED = 40;

/** Previews a plan, asks, and carries it out, for every command that changes the files. `title` says what it does. */
export async function carryOutRestore(command: Command, repo: Repo, plan: RestorePlan, title: string): Promise<void> {
  const { written, deleted, kept, staged, headChanged } = plan;
  const files = (outcome: Parameters<typeof listRestore>[0], limit?: number) =>
    listRestore(outcome, limit).map((line) => `  ${line}`);
  const preview = (limit?: number) => [
    `${title}: ${summarizeRestore(plan, 'planned')}.`,
    ...files(plan, limit),
    ...(headChanged ? [HEAD_CHANGED] : []),
  ];
  if (command.opts<{ dryRun?: boolean }>().dryRun) {
    respond(command, { written, deleted, kept, staged, headChanged, safety: null }, () => preview());
    return;
  }
  if (!changesNothing(plan)) await confirm(command, preview(PREVIEWED).join('\n'), 'Go ahead?');
  respond(command, await applyRestore(repo, plan), (result) => [
    `${title}: ${summarizeRestore(result, 'done')}.`,
    ...files({ ...result, kept: [] }, PREVIEWED),
    ...files({ ...result, written: [], deleted: [], staged: [] }),
    ...(headChanged ? [HEAD_CHANGED] : []),
    ...(changesNothing(result) ? [] : ['`cairn undo` takes this back.']),
  ]);
}
