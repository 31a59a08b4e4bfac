import { shellQuote } from './shell';

/** Something to run. A value in capitals, such as `POINT`, is for the reader to fill in. */
export type Command = (
  | { action: 'save' | 'stash' | 'load' | 'write-input' | 'list-sessions' | 'status' }
  | { action: 'import' | 'check' }
  | { action: 'why' }
  | { action: 'continue'; agent: string }
  | { action: 'refresh'; missing?: 'follow' | 'drop' }
  | { action: 'run'; command?: string }
  | { action: 'create-checkpoint' | 'list-checkpoints' | 'undo' }
  | { action: 'list-points' | 'list-notes' | 'list-branches' | 'resume-in-worktree' | 'push-files' }
  | { action: 'show'; address: string }
  | { action: 'search'; text: string }
  | { action: 'resume'; points?: string[]; everything?: boolean }
  | { action: 'rewind'; point: string }
  | { action: 'revert'; point: string }
  | { action: 'forget'; address: string }
  | { action: 'fetch'; remote?: string; join?: boolean }
  | { action: 'choose-mode'; mode?: string }
  | { action: 'commit-milestone'; message?: string }
  | { action: 'revert-milestone'; commit?: string }
  | { action: 'list-milestones' }
  | { action: 'connect'; agent?: string; scope?: string | undefined }
  | { action: 'install-hooks'; shared?: boolean }
  | { action: 'disconnect' | 'uninstall-hooks' }
  | { action: 'git-init' | 'git-status' | 'add-remote' }
) & {
  /** An agent that reads this must leave it to its user. */
  byUser?: boolean;
  /** Opens the sentence that names it, as in "To go on without them". */
  lead?: string;
};

/** What has no command of its own: mostly the same request again, with something added or changed. */
export type Retry =
  | { action: 'name-repository' | 'name-session' | 'name-transcript' | 'name-paths' | 'check-paths' }
  | { action: 'give-handoff' | 'replace' | 'choose-output' | 'allow-redaction' }
  | { action: 'give-part'; part: 'goal' | 'current-state' | 'next-action' }
  | { action: 'confirm-idle' | 'settle-checks' | 'record-checks' | 'excuse-failure' }
  | { action: 'leave-commit'; instead?: boolean }
  | { action: 'skip-hooks'; remote: string; branch: string; withFiles: boolean }
  | { action: 'push-as-branch'; remote: string; branch: string }
  | { action: 'take-sessions' | 'user-scope' | 'preview-again' | 'allow-writing' }
  | { action: 'mark-conflicts'; point: string; paths?: string[] | undefined }
  | { action: 'name-agent'; agents: readonly string[] }
  | { action: 'choose-remote'; remotes?: string[] };

/** What would help, as data: the CLI words it as a command, MCP as a tool, and the editor as a button. */
export type Action = Command | Retry;

/**
 * Goes beside the `message` of an error or a blocker, or the `problem` of a status. Whoever passes a message on passes
 * both keys with it. The CLI's JSON words `next` into the string.
 */
export interface Advice {
  /** Prose that holds in every host, so it names no command, flag or button of Cairn's. It is shown before `next`. */
  hint?: string | undefined;
  next?: Action[] | undefined;
}

/** One host's words for each action. A new action does not compile until every host has words for it. */
export type Wording<Words, A extends Action = Action> = {
  [Name in A['action']]: (action: A & { action: Name }) => Words;
};

export const word = <Words, A extends Action>(wording: Wording<Words, A>, action: A): Words =>
  wording[action.action as A['action']](action);

const line = (start: string, ...words: (string | false | undefined)[]): string =>
  [start, ...words.flatMap((each) => (each ? shellQuote(each) : []))].join(' ');

const option = (flag: string, value: string | undefined): string[] => (value === undefined ? [] : [flag, value]);

const COMMAND_LINES: Wording<string, Command> = {
  save: () => 'cairn save',
  load: () => 'cairn load',
  refresh: ({ missing }) => line('cairn save --refresh', missing === 'drop' && '--drop-missing'),
  'write-input': () => 'cairn init-input',
  'list-sessions': () => 'cairn sessions',
  status: () => 'cairn status',
  import: () => 'cairn import',
  check: () => 'cairn status --check',
  why: () => 'cairn why FILE:LINE',
  continue: ({ agent }) => line('cairn resume --in', agent),
  run: ({ command }) => line('cairn run', ...option('--', command)),
  stash: () => 'cairn stash',
  'create-checkpoint': () => 'cairn checkpoint create',
  'list-checkpoints': () => 'cairn checkpoint list',
  undo: () => 'cairn undo',
  'list-points': () => 'cairn log --all',
  'list-notes': () => 'cairn note --list',
  'list-branches': () => 'cairn branch',
  'resume-in-worktree': () => 'cairn resume [BRANCH] --worktree DIR',
  'push-files': () => 'cairn push --with-files',
  show: ({ address }) => line('cairn show', address),
  search: ({ text }) => line('cairn search', text),
  resume: ({ points = [], everything }) => line(everything ? 'cairn resume --peek --full' : 'cairn resume', ...points),
  rewind: ({ point }) => line('cairn rewind', point, '--branch', 'NAME'),
  revert: ({ point }) => line('cairn revert', point),
  forget: ({ address }) => line('cairn forget', address),
  fetch: ({ remote, join }) =>
    line('cairn fetch', join && '--join', ...option('--remote', remote === 'origin' ? undefined : remote)),
  'choose-mode': ({ mode }) => line('cairn milestone init', ...option('--mode', mode)),
  'commit-milestone': ({ message }) => line('cairn milestone commit', ...option('-m', message)),
  'revert-milestone': ({ commit }) => line('cairn milestone revert', commit),
  'list-milestones': () => 'cairn milestone list',
  connect: ({ agent, scope }) =>
    line('cairn setup', ...option('--agent', agent), ...option('--scope', scope), agent && '--apply'),
  disconnect: () => 'cairn setup --remove',
  'install-hooks': ({ shared }) => line('cairn hooks install', shared && '--shared'),
  'uninstall-hooks': () => 'cairn hooks uninstall',
  'git-init': () => 'git init',
  'git-status': () => 'git status',
  'add-remote': () => 'git remote add NAME URL',
};

const RETRIES: Wording<string, Retry> = {
  'name-repository': () => 'Or name a repository with --repo.',
  'name-session': () => 'Name one with --session.',
  'name-transcript': () => 'A transcript can be named with --session-file.',
  'name-paths': () => 'Name the files to restore after `--`.',
  'check-paths': () => 'Paths are relative to the current folder.',
  'give-handoff': () => 'Or give the whole handoff with --input FILE.',
  replace: () => 'Replace it with --force.',
  'choose-output': () => 'Another place can be chosen with --output.',
  'allow-redaction': () => 'Or save without --scan-redaction to have it redacted.',
  'confirm-idle': () => 'Once none is, save with --assert-no-active-commands.',
  'give-part': ({ part }) => `Say it in a sentence, as with --${part}.`,
  'settle-checks': () =>
    'Run them with `cairn run -- COMMAND` and save again, or say why not with --project-status not-run-justified.',
  'record-checks': () => '`cairn run -- COMMAND` records all three.',
  'excuse-failure': () => 'Fix it and run it again, or record it as failed-expected with a reason.',
  'leave-commit': ({ instead }) =>
    instead ? 'Or leave the commit to the user.' : 'Leave the changes for the user to commit.',
  'allow-writing': () => 'Check the permissions, or whether a sandbox makes this folder read-only.',
  'skip-hooks': () => 'If the pre-push hook stopped it, --no-verify skips the hook.',
  'push-as-branch': () => 'If it takes only branches and tags, push with --as-branch.',
  'take-sessions': () => 'This Git branch has loose Sessions. To take them along, push with --with-sessions.',
  'mark-conflicts': () => 'To get conflict markers instead, add --merge.',
  'user-scope': () => 'Or use --scope user.',
  'preview-again': () => 'Start again, to see what it would do now.',
  'name-agent': ({ agents }) => `Name one with --agent: ${agents.join(', ')}.`,
  'choose-remote': ({ remotes }) =>
    remotes ? `Choose one with --remote: ${remotes.join(', ')}.` : 'Or choose another remote with --remote.',
};

export const isCommand = (action: Action): action is Command => Object.hasOwn(COMMAND_LINES, action.action);

/** A stored action may be one that only a newer Cairn knows. */
export const isAction = (value: unknown): value is Action =>
  typeof value === 'object' &&
  value !== null &&
  'action' in value &&
  [COMMAND_LINES, RETRIES].some((table) => Object.hasOwn(table, String(value.action)));

/** For text that an agent with a shell will read, whichever host wrote it. */
export const commandLine = (command: Command): string => word(COMMAND_LINES, command);

/** The command line as Markdown code. */
export const typed = (command: Command): string => `\`${commandLine(command)}\``;

/** An action as a sentence for someone with a shell. */
export function shellSentence(action: Action): string {
  if (!isCommand(action)) return word(RETRIES, action);
  const onlyShows = /^list-|^show$|status$/.test(action.action);
  const verb = action.byUser ? 'The user can run' : onlyShows ? 'See' : 'Run';
  return `${action.lead ? `${action.lead}, ${verb.toLowerCase()}` : verb} ${typed(action)}.`;
}

/** The prose, then a sentence for each action. Undefined when there is nothing to say. */
export const wordAdvice = ({ hint, next = [] }: Advice, sentence = shellSentence): string | undefined =>
  [...new Set([hint, ...next.filter(isAction).map(sentence)])].filter(Boolean).join(' ') || undefined;

/** A message and its advice, in one string. */
export const withAdvice = (said: Advice & { message: string }, sentence = shellSentence): string =>
  [said.message, wordAdvice(said, sentence)].filter(Boolean).join(' ');
