import type { Repo } from '../git/repo';
import { removeFile } from '../platform/files';
import { plural, quotePath, section, shortId } from '../platform/text';
import { addForgotten, addTombstones, readReplacements, withForgetLock } from '../points/forgotten';
import { POINT_REFS } from '../points/refs';
import { rewriteRefs } from '../points/rewrite';
import { followRewrite } from '../recording/binding';
import { removeCaptions } from '../recording/captions';
import { describeSummary } from '../sharing/describe';
import { clearCaches } from '../state/cache';
import type { ForgetPlan } from './plan';

export interface ForgetResult {
  /** The refs that moved. */
  refs: string[];
  /** The new id of each replaced Point, by its old one. Events keep their line numbers. */
  replaced: Record<string, string>;
  pushedTo: string[];
  /** The addresses, as they are now, of other events that repeat the text. */
  repeatedAt: string[];
  leftOnDisk: string[];
}

/** Also covers Points that were saved since the plan was made. */
export function applyForget(repo: Repo, plan: ForgetPlan): Promise<ForgetResult> {
  return withForgetLock(repo, async () => {
    // First, so that a save that runs meanwhile does not import it again.
    await addForgotten(repo, plan.neverImport);
    await removeCaptions(repo, plan.checkpoints);
    for (const path of plan.briefings) removeFile(path);
    const { refs, replaced } = await rewriteRefs(repo, POINT_REFS, await addTombstones(repo, plan.tombstones));
    clearCaches(repo);
    await followRewrite(repo, new Map([...readReplacements(repo)].map(([old, id]) => [old, [id]])));
    const { pushedTo, leftOnDisk } = plan;
    const repeatedAt = plan.repeatedAt.map((address) => address.replace(/^\w+/, (id) => replaced.get(id) ?? id));
    return { refs, replaced: Object.fromEntries(replaced), pushedTo, repeatedAt, leftOnDisk };
  });
}

const pushed = (pushedTo: string[]) =>
  section('Already pushed, and still there, so replace any secret in it:', pushedTo);

const onDisk = (paths: string[]) =>
  section(
    'These files repeat the text, and stay. Edit or delete them, or a refresh records it again:',
    paths.map(quotePath),
  );

const unrecorded = ({ subject }: ForgetPlan) =>
  'session' in subject ? ['If this Session goes on, its later turns are not recorded either. Start a new one.'] : [];

export function describeForget(plan: ForgetPlan): string {
  const { subject, events, quotations, titles, files, checkpoints, briefings, repeatedAt, leftOnDisk, pushedTo } = plan;
  const removed = [events > 0 && plural(events, 'event'), titles.length > 0 && plural(titles.length, 'title')];
  return [
    'session' in subject ? `Session ${describeSummary(subject.session)}` : `${subject.address}: ${subject.excerpt}`,
    `This removes ${removed.filter(Boolean).join(' and ') || 'no event'}. Those Points and all later ones get new ids.`,
    ...unrecorded(plan),
    ...(quotations > 0 ? [`It also removes ${plural(quotations, 'quotation')} that Cairn printed in a Session.`] : []),
    ...section('These briefings quote it, and are deleted:', briefings.map(quotePath)),
    ...section('These Points lose their Savepoint files:', files.map(shortId)),
    ...section('These Checkpoints lose their description, and keep their files:', checkpoints.map(shortId)),
    ...section('Other events repeat the text, and stay:', repeatedAt),
    ...onDisk(leftOnDisk),
    ...pushed(pushedTo),
  ].join('\n');
}

export function describeForgotten(
  plan: ForgetPlan,
  { replaced, pushedTo, repeatedAt, leftOnDisk }: ForgetResult,
): string {
  return [
    `Forgotten: ${plural(Object.keys(replaced).length, 'Point')} replaced. It will not be imported again.`,
    ...unrecorded(plan),
    ...section('Other events repeat the text; forget them too if need be:', repeatedAt),
    ...onDisk(leftOnDisk),
    ...section("The agents' own transcripts of these Sessions still have it:", plan.transcripts),
    ...(pushedTo.length > 0 ? pushed(pushedTo) : ['No remote had it when you last fetched or pushed.']),
    'Git holds the old Points until it next prunes: by default, at a `git gc` two weeks or more from now.',
    "Agents' own transcripts, SAVEPOINT.md and your files, also those in Checkpoints, are unchanged.",
  ].join('\n');
}
