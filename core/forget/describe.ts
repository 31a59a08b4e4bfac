import { plural, shortId } from '../platform/text';
import { describeSummary } from '../sharing/describe';
import { section } from '../sharing/section';
import type { ForgetResult } from './apply';
import type { ForgetPlan } from './plan';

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
