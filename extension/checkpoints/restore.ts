import * as vscode from 'vscode';
import { CairnError } from '../../core/platform/errors';
import { formatBytes, quotePath } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import { relativePath, rootedPath } from '../repositories/repositories';
import { runRestore } from '../restore/flow';
import { refusal } from '../ui/advice';
import { withStatus } from '../ui/progress';
import { chooseCheckpoint, pickCheckpoint, type CheckpointTarget } from './choose';
import { nameOf, type ChosenCheckpoint, type ChosenFile } from './rows';

export async function restoreCheckpoint(cairn: Cairn, target: CheckpointTarget): Promise<void> {
  const chosen = await chooseCheckpoint(cairn, target, 'Restore Checkpoint');
  if (chosen) await restore(cairn, chosen);
}

export const restoreCheckpointFile = (cairn: Cairn, chosen: ChosenFile): Promise<void> =>
  restore(cairn, chosen, chosen.file.path);

/** Offers each version that the Checkpoints hold of a file: the explorer's, else the active editor's. */
export async function restoreFileVersion(cairn: Cairn, target: unknown): Promise<void> {
  const uri = target instanceof vscode.Uri ? target : vscode.window.activeTextEditor?.document.uri;
  if (uri?.scheme !== 'file')
    throw new CairnError('no-file', 'No file is open.', { hint: 'Open one, or right-click it in the explorer.' });
  const repository = await cairn.repositories.containing(uri);
  const file = relativePath(repository, uri);
  const versions = await withStatus('Looking through the Checkpoints', () =>
    cairn.core.call('listFileVersions', repository.root, rootedPath(repository, file)),
  );
  if (versions.length === 0)
    throw refusal(repository.root, 'no-checkpoint', `No Checkpoint holds ${quotePath(file)}.`, {
      action: 'create-checkpoint',
    });
  const checkpoint = await pickCheckpoint(
    versions.map((version) => ({ ...version, remark: formatBytes(version.size) })),
    cairn.repositories.title(`Restore ${quotePath(file)}`, repository.root),
    'Choose a version',
  );
  if (checkpoint) await restore(cairn, { repository, checkpoint }, file);
}

async function restore(cairn: Cairn, { repository, checkpoint }: ChosenCheckpoint, file?: string): Promise<void> {
  const paths = file === undefined ? undefined : [rootedPath(repository, file)];
  const what = file === undefined ? nameOf(checkpoint) : `${quotePath(file)} from ${nameOf(checkpoint)}`;
  await runRestore(cairn, repository, {
    plan: () => cairn.core.call('planRestore', repository.root, checkpoint.id, { paths }),
    words: () => ({
      title: `Restore ${what}: ${checkpoint.description}`,
      confirm: 'Restore',
      done: `Restored ${what}`,
    }),
  });
}
