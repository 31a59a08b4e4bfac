import { describeForget, describeForgotten } from '../../core/forget/apply';
import { shortId } from '../../core/platform/text';
import { sessionKey } from '../../core/points/log';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { SHOW_LOG } from '../ui/advice';
import { notify } from '../ui/notifications';
import { withCancel, withStatus } from '../ui/progress';
import { confirm } from '../ui/questions';
import { choosePoints, type PointTarget } from './choose';

interface EventTarget {
  root: string;
  address: string;
}

/** A dialog is narrow and wraps its lines, so ids are short and parts stand apart. */
const forDialog = (text: string): string =>
  text.replace(/\b[0-9a-f]{40,64}(?=:\d)/g, shortId).replace(/\n(?! )/g, '\n\n');

/** Forgets one event, the Session of a Point, or a Point that has none. */
export async function forget(cairn: Cairn, target: Target | PointTarget | EventTarget): Promise<void> {
  const subject = await chooseSubject(cairn, target);
  if (!subject) return;
  const { root, name, noun } = subject;
  const plan = await withCancel('Finding what to forget', (signal) =>
    cairn.core.callWith({ signal }, 'planForget', root, name),
  );
  const question = `Forget this ${'session' in plan.subject ? 'Session' : noun} for good?`;
  if (!(await confirm(question, forDialog(describeForget(plan)), 'Forget'))) return;
  // Stopped half-way, it would leave the text in place while saying never to import it.
  const result = await withStatus('Forgetting', () => cairn.core.call('applyForget', root, plan));
  cairn.log.info(describeForgotten(plan, result));
  const pushed = result.pushedTo.length > 0 ? ` It is still on ${result.pushedTo.join(', ')}.` : '';
  const copies =
    result.repeatedAt.length + result.leftOnDisk.length > 0 ? ' Other copies stay; the log lists them.' : '';
  notify(
    pushed || copies ? 'warning' : 'info',
    `Forgotten. Git holds the old Points until it next prunes.${pushed}${copies}`,
    SHOW_LOG,
  );
}

async function chooseSubject(cairn: Cairn, target: Target | PointTarget | EventTarget) {
  if (target && 'address' in target) {
    await chooseRepository(cairn, target);
    return { root: target.root, name: target.address, noun: target.address.endsWith(':0') ? 'title' : 'event' };
  }
  const [chosen] = await choosePoints(cairn, target, 'Forget the Session of a Point');
  const point = chosen && (await cairn.core.call('readPoint', chosen.root, chosen.id));
  // A Point that no Session made is one event, a handoff or a note. Line 0 stands for the title of one that has none.
  return (
    point && {
      root: chosen.root,
      name: sessionKey(point) ?? `${point.id}:${point.manifest?.events ? 1 : 0}`,
      noun: 'Point',
    }
  );
}
