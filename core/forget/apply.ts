import type { Repo } from '../git/repo';
import { plural, section, shortId } from '../platform/text';
import { addForgotten, addTombstones, readReplacements, withForgetLock } from '../points/forgotten';
import { POINT_REFS } from '../points/refs';
import { rewriteRefs } from '../points/rewrite';
import { followRewrite } from '../recording/binding';
import { removeCaptions } from '../recording/captions';
import { describeSummary } from '../sharing/describe';
import type { ForgetPlan } from './plan';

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
    const { refs, replaced } = await rewriteRefs(repo, POINT_REFS, await addTombstones(repo, plan.tombstones));
    await followRewrite(repo, new Map([...readReplacements(repo)].map(([old, id]) => [old, [id]])));
    return { refs, replaced: Object.fromEntries(replaced), pushedTo: plan.pushedTo };
  });
}

const pushed = (pushedTo: string[]) =>
  section('Already pushed, and still there, so replace any secret in it:', pushedTo);

export function describeForget(plan: ForgetPlan): string {
  const { subject, events, titles, files, checkpoints, repeatedAt, pushedTo } = plan;
  const removed = [events > 0 && plural(events, 'event'), titles.length > 0 && plural(titles.length, 'title')];
  return [
    'session' in subject ? `Session ${describeSummary(subject.session)}` : `${subject.address}: ${subject.excerpt}`,
    `This removes ${removed.filter(Boolean).join(' and ') || 'no event'}. Those Points and all later ones get new ids.`,
    ...section('These Points lose their Savepoint files:', files.map(shortId)),
    ...section('These Checkpoints lose their description, and keep their files:', checkpoints.map(shortId)),
    ...section('Other events repeat the text, and stay:', repeatedAt),
    ...pushed(pushedTo),
  ].join('\n');
}

export function describeForgotten(plan: ForgetPlan, { replaced, pushedTo }: ForgetResult): string {
  const moved = (address: string) => address.replace(/^\w+/, (id) => replaced[id] ?? id);
  return [
    `Forgotten: ${plural(Object.keys(replaced).length, 'Point')} replaced. It will not be imported again.`,
    ...section('Other events repeat the text; forget them too if need be:', plan.repeatedAt.map(moved)),
    ...(pushedTo.length > 0 ? pushed(pushedTo) : ['No remote had it when you last fetched or pushed.']),
    'Git holds the old Points until it next prunes: by default, at a `git gc` two weeks or more from now.',
    "The agent's own transcript, `.savepoint/` and your files, also those in Checkpoints, are unchanged.",
  ].join('\n');
}
