import { CairnError } from '../../core/platform/errors';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import type { Repository } from '../repositories/repositories';
import { shortTime } from '../ui/text';
import { runRestore } from './flow';

/** A notification can be answered much later, so its Undo names the restore that it is about. */
type UndoTarget = Target | { repository: Repository; safety: string };

export async function undoRestore(cairn: Cairn, target: UndoTarget): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return;
  let safety = target && 'safety' in target ? target.safety : undefined;
  await runRestore(cairn, repository, {
    async plan() {
      const plan = await cairn.core.call('planUndo', repository.root);
      safety ??= plan.undoes.id;
      if (plan.undoes.id === safety) return plan;
      throw new CairnError('not-last-restore', 'That is no longer the last restore, so nothing was undone.', {
        hint: 'The Checkpoints view has the files from before each restore.',
      });
    },
    words: ({ undoes }) => ({
      title: `Undo: back to "${undoes.description}" (${shortTime(undoes.createdAt)})`,
      confirm: 'Undo',
      done: 'Undone',
    }),
  });
}
