import { applyRestore } from '../../core/checkpoints/restore/apply';
import { changesNothing, type RestorePlan } from '../../core/checkpoints/restore/model';
import type { Repo } from '../../core/git/repo';
import { CairnError } from '../../core/platform/errors';
import { shortHash } from '../../core/platform/hash';
import { describePlan, describeRestored } from '../restore';
import { page } from './paging';
import { OFFSET, optionalText } from './tool';

/** The arguments that every tool which restores files has. */
export const CONFIRMATION = {
  confirm: optionalText('The token from the preview, once the user agrees to it. Leave it out to get the preview.'),
  offset: OFFSET,
};

export const UNDO = '`checkpoint_restore` with `undo: true`';

/**
 * Previews a plan, or carries it out if `confirm` is the token of a preview of this very plan.
 * `carryOut` is for an operation that does more than restore.
 */
export async function previewOrRestore(
  repo: Repo,
  plan: RestorePlan,
  title: string,
  { confirm, offset }: { confirm?: string; offset: number },
  carryOut?: () => Promise<string[]>,
): Promise<string[]> {
  const token = tokenOf(repo, plan);
  if (confirm === undefined) {
    const preview = await page([describePlan(plan, title).join('\n')], offset);
    const next = `Nothing has changed yet. If the user agrees, call again with the same arguments and confirm: "${token}".`;
    return changesNothing(plan) && !carryOut ? [preview] : [preview, next];
  }
  if (confirm !== token) {
    throw new CairnError(
      'stale-plan',
      "Nothing was restored: the files or the arguments changed after the preview, or this is not a preview's token.",
    );
  }
  return carryOut ? carryOut() : describeRestored(await applyRestore(repo, plan), title, UNDO);
}

/** A step names a file's content now and afterwards, so an edit to any file that would be replaced changes the token. */
function tokenOf(repo: Repo, { request, steps, indexSteps }: RestorePlan): string {
  const facts = JSON.stringify([repo.root, request.source.tree, steps, indexSteps]);
  return shortHash(facts);
}
