import * as vscode from 'vscode';
import type { Checkpoint } from '../../core/checkpoints/model';
import { formatBytes, plural } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { notify } from '../ui/notifications';
import { withStatus } from '../ui/progress';
import { confirm, listLines } from '../ui/questions';
import { chooseCheckpoint, type CheckpointTarget } from './choose';
import { nameOf, numberAndTime } from './rows';

export async function deleteCheckpoint(cairn: Cairn, target: CheckpointTarget): Promise<void> {
  const chosen = await chooseCheckpoint(cairn, target, 'Delete Checkpoint', ({ kind }) => kind !== 'claudekit');
  if (!chosen || chosen.checkpoint.kind === 'claudekit') return;
  const { repository, checkpoint } = chosen;
  const dependents = await cairn.core.call('describeDependents', repository.root, [checkpoint]);
  const losses = [...dependents, 'This cannot be undone. Your files stay as they are.'];
  const detail = `${checkpoint.description}\n\n${losses.join('\n')}`;
  if (!(await confirm(`Delete ${nameOf(checkpoint)}?`, detail, 'Delete'))) return;
  await withStatus('Deleting Checkpoint', () => cairn.core.call('deleteCheckpoints', repository.root, [checkpoint]));
}

export async function pruneCheckpoints(cairn: Cairn, target: Target): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return;
  const prune = (dryRun: boolean, chosen?: Checkpoint[]) =>
    withStatus('Pruning Checkpoints', () => cairn.core.call('pruneCheckpoints', repository.root, { dryRun, chosen }));
  const expired = await prune(true);
  // What somebody asked for never expires, so it is offered apart, once nothing else is left to prune.
  const chosen =
    expired.pruned.length + expired.orphaned === 0
      ? await cairn.core.call('listOfRemovedWorktrees', repository.root)
      : undefined;
  if (chosen?.length === 0) {
    notify('info', 'Nothing to prune: no automatic or safety Checkpoint has expired.');
    return;
  }
  const { pruned, orphaned, bytes } = chosen ? await prune(true, chosen) : expired;
  const lines = [
    ...(orphaned > 0 ? [`${plural(orphaned, 'Checkpoint')} of removed worktrees`] : []),
    ...pruned.map((checkpoint) => `${numberAndTime(checkpoint)} · ${checkpoint.description}`),
  ];
  const dependents = chosen ? await cairn.core.call('describeDependents', repository.root, chosen) : [];
  const detail = [
    `Git frees ${formatBytes(bytes)} when it next collects garbage.\n`,
    listLines(lines),
    ...dependents,
  ].join('\n');
  const what = chosen
    ? `${plural(chosen.length, 'Checkpoint')} of removed worktrees`
    : plural(pruned.length + orphaned, 'expired Checkpoint');
  if (!(await confirm(cairn.repositories.title(`Delete ${what}?`, repository.root), detail, 'Delete'))) return;
  const done = await prune(false, chosen);
  vscode.window.setStatusBarMessage(
    `$(check) ${plural(done.pruned.length + done.orphaned, 'Checkpoint')} pruned`,
    4000,
  );
}
