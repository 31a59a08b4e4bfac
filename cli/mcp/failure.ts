import { toCairnError } from '../../core/platform/errors';
import type { Blocker } from '../../core/savepoints/format/marker';

const SAVE_OPTIONS =
  /--(goal|current-state|next-action|project-status|reason|next-validation|assert-no-active-commands)(?![\w-])/g;

const NAME_A_SESSION = '`cairn sessions` in a shell lists the Sessions. Call again with yours as `session`.';

/** The next step for a tool's caller, where core's own hint speaks of the command line. */
const HINTS: Record<string, string> = {
  'ambiguous-session': 'Call again with yours as `session`. `cairn sessions` in a shell shows their first prompts.',
  'unknown-session': NAME_A_SESSION,
  'no-session': 'Cairn cannot read this conversation. Call `save` with `goal`, `current_state` and `next_action`.',
  'no-repository': 'Ask the user to run `git init` there, or to start this server with `--repo DIR`.',
  'read-only': 'This server cannot write there. Tell the user, and do not try another way.',
  'savepoint-exists': 'Ask the user whether to replace it. If so, call again with `force: true`.',
  'savepoint-missing': 'Check the path, or call `save` to make one.',
  'not-a-savepoint': 'Check the path, or call `save` to make one.',
  'unknown-point': 'Call `branch` for the branches, or `search` for addresses.',
  'unknown-branch': 'Call `branch` without arguments for the list.',
  'unknown-checkpoint': 'Call `checkpoint_list` for their numbers.',
  'nothing-to-restore': 'Call `checkpoint_list` to see what there is.',
  'unknown-path': "Give paths from the repository's root.",
  'stale-plan': 'Call again without `confirm` for a new preview, and show that to the user.',
  'restore-incomplete': 'Call again with `undo: true` to return to the state before it.',
};

/** The cause, then the next step. */
export function describeFailure(error: unknown): string {
  const { code, message, hint } = toCairnError(error);
  return [`Error (${code}): ${message}`, HINTS[code] ?? hint ?? []].flat().join('\n');
}

/** Core names what would clear a blocker as an option of `cairn save`. The tool's arguments have the same names. */
export const withToolArguments = (blocker: Blocker): Blocker => ({
  ...blocker,
  message: blocker.message.replace(SAVE_OPTIONS, (_, name: string) => `\`${name.replaceAll('-', '_')}\``),
});
