import { isFailure } from '../../core/setup/settings';
import { buttonsFor, describeIdea } from '../ui/advice';
import { notify, showDialog } from '../ui/notifications';
import type { ResultOf } from '../worker/operations';
import { SCOPE_NAMES } from './rows';

/** What followed the connecting, in the repository at `root`. */
export interface Welcome {
  root: string;
  done: string[];
  ideas: ResultOf<'thingsToTry'>;
}

const list = (name: string, lines: string[]) => (lines.length > 0 ? [[name, ...lines].join('\n• ')] : []);

/** Says how connecting or disconnecting the named agents went, what is left to the user, and what to try. */
export function reportSetup(preview: ResultOf<'previewSetup'>, names: string[], welcome?: Welcome): void {
  const { plan, files, skipped, wakes } = preview;
  const subject = `${new Intl.ListFormat('en').format(names)} ${names.length > 1 ? 'are' : 'is'}`;
  const state = `${plan.remove ? 'disconnected' : 'connected'} ${SCOPE_NAMES[plan.scope]}`;
  const failed = skipped.some(isFailure);
  const heading = failed
    ? 'Some settings could not be changed.'
    : `${subject} ${files.length > 0 || wakes ? '' : 'already '}${state}.`;
  if (!welcome && skipped.length === 0 && plan.steps.length <= 1) {
    notify('info', [heading, ...plan.steps].join(' '));
    return;
  }
  const { root = '', done = [], ideas = [] } = welcome ?? {};
  const leftAlone = skipped.map(({ name, reason }) => `${name}: ${reason}`);
  const toTry = ideas.map(describeIdea);
  const parts = [
    done.join(' '),
    ...list('Left alone:', leftAlone),
    ...list('Left to you:', plan.steps),
    ...list('Try next:', toTry),
  ];
  // A notification would run the steps into one line, and go away before they are done.
  void showDialog(
    failed ? 'warning' : 'info',
    heading,
    parts.filter(Boolean).join('\n\n'),
    buttonsFor({ next: ideas }, root),
  );
}
