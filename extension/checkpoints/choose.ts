import * as vscode from 'vscode';
import type { ListedCheckpoint } from '../../core/checkpoints/find';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { refusal } from '../ui/advice';
import { pickOne } from '../ui/questions';
import { literal } from '../ui/text';
import { KINDS, numberAndTime, type ChosenCheckpoint } from './rows';

export type CheckpointTarget = Target | ChosenCheckpoint;

/** The Checkpoint whose row a command was run on, else one that the user picks. Undefined when they give up. */
export async function chooseCheckpoint(
  cairn: Cairn,
  target: CheckpointTarget,
  title: string,
  offered: (checkpoint: ListedCheckpoint) => boolean = () => true,
): Promise<ChosenCheckpoint | undefined> {
  if (target && 'checkpoint' in target) return target;
  const repository = await chooseRepository(cairn, target);
  if (!repository) return undefined;
  const checkpoints = (await cairn.core.call('listWithRemoved', repository.root)).filter(offered);
  if (checkpoints.length === 0)
    throw refusal(repository.root, 'no-checkpoint', 'There is no Checkpoint to choose.', {
      action: 'create-checkpoint',
    });
  const checkpoint = await pickCheckpoint(
    checkpoints.map((one) => ({ checkpoint: one })),
    cairn.repositories.title(title, repository.root),
    'Choose a Checkpoint',
  );
  return checkpoint && { repository, checkpoint };
}

export async function pickCheckpoint(
  choices: { checkpoint: ListedCheckpoint; remark?: string }[],
  title: string,
  placeHolder: string,
): Promise<ListedCheckpoint | undefined> {
  const items = choices.map(({ checkpoint, remark }) => ({
    checkpoint,
    iconPath: new vscode.ThemeIcon(KINDS[checkpoint.kind].icon),
    label: numberAndTime(checkpoint),
    description: literal(remark ? `${remark} · ${checkpoint.description}` : checkpoint.description),
  }));
  const options = { title, placeHolder, matchOnDescription: true };
  return (await pickOne(items, options))?.checkpoint;
}
