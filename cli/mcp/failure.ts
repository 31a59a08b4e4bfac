import { shellSentence, typed, word, wordAdvice } from '../../core/platform/actions';
import type { Action, Command, Wording } from '../../core/platform/actions';
import { toCairnError } from '../../core/platform/errors';

const led = ({ lead }: Command, step: string): string =>
  lead ? `${lead}, ${step}.` : `${step.charAt(0).toUpperCase()}${step.slice(1)}.`;

/** For what no tool does, or an agent may not. */
const askUser = (command: Command): string => led(command, `ask the user to run ${typed(command)}`);

/** For what only reads, and so works in a sandbox too. */
const inShell = (command: Command): string => led(command, `see ${typed(command)} in a shell`);

const call = (command: Command, tool: string, rest = ''): string =>
  command.byUser ? askUser(command) : led(command, `call \`${tool}\`${rest && ` ${rest}`}`);

/** For an option that no tool has. */
const nothing = () => '';

const TOOL_CALLS: Wording<string> = {
  save: (command) => call(command, 'save'),
  load: (command) => call(command, 'load'),
  refresh: (command) =>
    call(command, 'save', `with \`${command.missing === 'drop' ? 'drop_missing' : 'refresh'}: true\``),
  'write-input': (command) => call(command, 'save'),
  'list-sessions': inShell,
  status: (command) => call(command, 'status'),
  import: askUser,
  check: inShell,
  why: (command) => call(command, 'why'),
  continue: askUser,
  run: shellSentence,
  stash: (command) => call(command, 'stash'),
  'create-checkpoint': (command) => call(command, 'checkpoint_create'),
  'list-checkpoints': (command) => call(command, 'checkpoint_list', 'to see what there is'),
  undo: (command) => call(command, 'checkpoint_restore', 'with `undo: true`'),
  'list-points': (command) => call(command, 'search', 'for the addresses of Points'),
  'list-notes': (command) => call(command, 'note', 'with `list: true`'),
  'list-branches': (command) => call(command, 'branch', 'without arguments for the Point branches'),
  'resume-in-worktree': askUser,
  'push-files': askUser,
  show: (command) => call(command, 'show', `with \`address: ${JSON.stringify(command.address)}\``),
  search: (command) => call(command, 'search', `with \`text: ${JSON.stringify(command.text)}\``),
  resume: (command) => call(command, 'resume', command.points && `with \`points: ${JSON.stringify(command.points)}\``),
  rewind: (command) => call(command, 'rewind', `with \`point: ${JSON.stringify(command.point)}\` and a new \`branch\``),
  revert: (command) => call(command, 'revert', `with \`point: ${JSON.stringify(command.point)}\``),
  forget: askUser,
  fetch: askUser,
  'choose-mode': askUser,
  'commit-milestone': (command) => call(command, 'milestone_commit', 'with a `message`'),
  'revert-milestone': askUser,
  'list-milestones': inShell,
  connect: askUser,
  disconnect: askUser,
  'install-hooks': askUser,
  'uninstall-hooks': askUser,
  'git-init': askUser,
  'git-status': inShell,
  'add-remote': askUser,

  'name-repository': () => 'Or ask the user to start this server with --repo DIR.',
  'push-as-branch': nothing,
  'take-sessions': nothing,
  'name-session': () => 'Call again with yours as `session`.',
  'name-paths': () => 'Call again with `paths`.',
  'check-paths': () => "Give paths from the repository's root.",
  'give-handoff': () => 'Call `save` with `goal`, `current_state` and `next_action`.',
  'give-part': ({ part }) => `Call \`save\` with \`${part.replace('-', '_')}\`, in a sentence.`,
  replace: () => 'Ask the user whether to replace it. If so, call again with `force: true`.',
  'confirm-idle': () => 'Once none is, call `save` with `assert_no_active_commands`.',
  'settle-checks': () =>
    'Run them and call `save` with `checks`, or say why not with `project_status: "not-run-justified"` and `reason`.',
  'record-checks': () => 'Call `save` with all three in `checks`.',
  'excuse-failure': () =>
    'Fix it and run it again, or call `save` with `project_status: "failed-expected"` and `reason`.',
  'leave-commit': shellSentence,
  'preview-again': () => 'Call again without `confirm` for a new preview, and show that to the user.',
  'allow-writing': () => 'This server cannot write there. Tell the user, and do not try another way.',
  'mark-conflicts': () => 'To get conflict markers instead, call `revert` with `merge: true`.',
  'name-transcript': nothing,
  'choose-output': nothing,
  'allow-redaction': nothing,
  'skip-hooks': nothing,
  'user-scope': nothing,
  'name-agent': nothing,
  'choose-remote': nothing,
};

/** An action as a sentence for the caller of a tool. */
export const toolSentence = (action: Action): string => word(TOOL_CALLS, action);

/** The cause, then the next step. */
export function describeFailure(thrown: unknown): string {
  const error = toCairnError(thrown);
  return [`Error (${error.code}): ${error.message}`, wordAdvice(error, toolSentence) ?? []].flat().join('\n');
}
