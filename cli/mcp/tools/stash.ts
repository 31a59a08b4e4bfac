import { stash as stashSession } from '../../../core/recording/stash';
import { describeStashed, stashedWarnings } from '../../reports/stash';
import { defineTool, optionalText, SESSION } from '../tool';

export const stash = defineTool({
  name: 'stash',
  title: 'Save this conversation',
  description:
    'Saves what is new in this conversation as a Point on its Point branch, so that any later Session can resume ' +
    'or search it. Secrets are redacted. It changes no file, and has nothing to do with `git stash`.',
  effect: 'records',
  input: {
    title: optionalText("The Point's title. By default, the first new prompt."),
    branch: optionalText('Puts this Session on that Point branch, which may be new. By default it stays on its own.'),
    session: SESSION,
  },
  async run(repo, input) {
    const saved = await stashSession(repo, input);
    return [...describeStashed(saved), ...stashedWarnings(saved)];
  },
});
