import * as vscode from 'vscode';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { settleUnsavedEditors } from '../repositories/unsaved';
import { withStatus } from '../ui/commands';
import { askText } from '../ui/questions';
import { reportSkipped } from './skipped';

export async function createCheckpoint(cairn: Cairn, target: Target): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return;
  const description = await askText({
    title: 'Create Checkpoint',
    prompt: 'Describe this moment, or leave it empty.',
    placeHolder: 'Before trying the new parser',
  });
  if (description === undefined || !(await settleUnsavedEditors(repository, 'Checkpoint'))) return;

  const { checkpoint, skipped } = await withStatus('Creating Checkpoint', () =>
    cairn.core.call('createCheckpoint', repository.root, description),
  );
  const name = `Checkpoint ${checkpoint.number}`;
  vscode.window.setStatusBarMessage(`$(check) ${name} created`, 4000);
  reportSkipped(cairn, name, skipped);
}
