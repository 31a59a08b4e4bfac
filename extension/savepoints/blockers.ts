import type { Blocker } from '../../core/savepoints/blocker';

/** Where core's next step is a flag of the command line. */
const EDITOR_WORDING: Record<string, string> = {
  'missing-goal': 'The goal is missing. Create the Savepoint again to give it.',
  'missing-current-state': 'The current state is missing. Create the Savepoint again to give it.',
  'missing-next-action': 'The next action is missing. Create the Savepoint again to give it.',
  'active-commands-not-asserted': 'A command may still be changing files. Once none is, refresh the Savepoint.',
  'validation-not-run-unknown':
    'Nothing shows whether the checks pass on these files. Run them in a terminal and create the Savepoint again, or choose Checks there to say why not.',
};

// A code can come from the file's marker, so it may be any word.
export const describeBlocker = ({ code, message }: Blocker): string =>
  (Object.hasOwn(EDITOR_WORDING, code) ? EDITOR_WORDING[code] : undefined) ?? message;
