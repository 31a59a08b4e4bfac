import type { Repo } from '../git/repo';
import { addForgotten } from '../points/forgotten';
import { POINT_REFS } from '../points/refs';
import { rewriteRefs } from '../points/rewrite';
import { followRewrite } from '../recording/binding';
import { removeCaptions } from '../recording/captions';
import type { ForgetPlan } from './plan';
import { addMarks, readReplacements, withForgetLock } from './record';

export interface ForgetResult {
  /** The refs that moved. */
  refs: string[];
  /** The new id of each replaced Point, by its old one. Events keep their line numbers. */
  replaced: Record<string, string>;
  pushedTo: string[];
}

/** Also covers Points that were saved since the plan was made. */
export function applyForget(repo: Repo, plan: ForgetPlan): Promise<ForgetResult> {
  return withForgetLock(repo, async () => {
    // First, so that a save that runs meanwhile does not import it again.
    await addForgotten(repo, plan.neverImport);
    await removeCaptions(repo, plan.checkpoints);
    const { refs, replaced } = await rewriteRefs(repo, POINT_REFS, await addMarks(repo, plan.marks));
    await followRewrite(repo, new Map([...(await readReplacements(repo))].map(([old, id]) => [old, [id]])));
    return { refs, replaced: Object.fromEntries(replaced), pushedTo: plan.pushedTo };
  });
}
