import { CairnError } from '../../core/platform/errors';
import type { Cairn } from '../cairn';
import { rootedPath } from '../repositories/repositories';
import { runRestore } from '../restore/flow';
import { notify } from '../ui/notifications';
import { chooseSavepoint, type SavepointTarget, savepointUri } from './locate';

export async function restoreSavepointFiles(cairn: Cairn, target: SavepointTarget): Promise<void> {
  const file = await chooseSavepoint(cairn, target);
  if (!file) return;
  const { repository, uri } = file;
  const { checkpoint, drift } = await cairn.core.call('loadSavepoint', repository.root, uri.fsPath);
  if (!checkpoint) {
    throw new CairnError('no-saved-files', 'This repository does not have the files that the Savepoint saved.', {
      hint: 'They are in a Checkpoint, which stays in the clone where it was made.',
    });
  }
  if (drift.length === 0) {
    notify('info', 'Nothing to change: no file has drifted.');
    return;
  }
  // A Savepoint that was written among the project's files is newer than its Checkpoint: a whole restore would delete it.
  const isApart = uri.fsPath === savepointUri(repository).fsPath;
  const paths = isApart ? undefined : drift.map(({ path }) => rootedPath(repository, path));
  await runRestore(cairn, repository, {
    plan: () => cairn.core.call('planRestore', repository.root, checkpoint, { paths }),
    words: () => ({ title: 'Restore the files as saved', confirm: 'Restore', done: 'Restored the files as saved' }),
  });
}
