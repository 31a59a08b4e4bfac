import * as vscode from 'vscode';
import { SKIP_REASONS, type Skipped } from '../../core/checkpoints/model';
import { plural, quotePath } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { settleUnsavedEditors } from '../repositories/unsaved';
import { SHOW_LOG } from '../ui/advice';
import { notify } from '../ui/notifications';
import { withStatus } from '../ui/progress';
import { askText } from '../ui/questions';

export async function createCheckpoint(cairn: Cairn, target: Target): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return;
  const description = await askText({
    title: cairn.repositories.title('Create Checkpoint', repository.root),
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

/** Names the first file that was left out in a notification, and all of them in the log. */
export function reportSkipped({ log }: Cairn, subject: string, skipped: Skipped[]): void {
  const lines = skipped.map(({ path, reason }) => `${subject} leaves out ${quotePath(path)} (${SKIP_REASONS[reason]})`);
  for (const line of lines) log.warn(line);
  const [first, ...rest] = lines;
  if (first)
    notify('warning', rest.length > 0 ? `${first} and ${plural(rest.length, 'other file')}.` : `${first}.`, SHOW_LOG);
}
