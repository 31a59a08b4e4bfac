export interface SlashCommand {
  description: string;
  hint: string;
  /** `args` is how the agent spells what the user typed after the command. */
  prompt: (args: string) => string;
}

const HOW =
  'If `cairn` is not on the PATH, run `~/.cairn/bin/cairn`. If the sandbox makes `.git` read-only, use the tool of the same name on the `cairn` MCP server. The `cairn` skill says more.';

const steps =
  (...lines: string[]) =>
  (args: string) =>
    [...lines, '', HOW, '', `Arguments: ${args}`].join('\n');

export const SLASH_COMMANDS = {
  savepoint: {
    description: 'Save a handoff for the next agent, load one, or print one to paste',
    hint: '[save|load|text]',
    prompt: steps(
      'Do what the first argument names, or `save` if it names none of these. Other words say what to focus on.',
      '',
      '- `save`: run `cairn save` with `--goal`, `--current-state` and `--next-action`, as far as you know them, and with `--assert-no-active-commands` unless a command of yours still runs. Report the file and any blockers.',
      '- `load`: run `cairn load`. If it exits 0, say what the next action is. Otherwise report the drift and blockers, and wait for the user.',
      '- `text`: run `cairn init-input`, fill in the file that it names, run `cairn text --input FILE`, and show its output unchanged.',
    ),
  },
  'checkpoint:create': {
    description: 'Save the files as they are now',
    hint: '[description]',
    prompt: steps(
      'Run `cairn checkpoint create -- DESCRIPTION`, with the arguments, quoted for the shell, as the description. Without any, describe the current work in a few words.',
      "Report the Checkpoint's number and any file that was skipped.",
    ),
  },
  'checkpoint:list': {
    description: 'List the Checkpoints of this worktree',
    hint: '[count]',
    prompt: steps('Run `cairn checkpoint list`, with `--limit COUNT` if the arguments give one, and show the list.'),
  },
  'checkpoint:restore': {
    description: 'Put the files back as they were at a Checkpoint',
    hint: '[number|id|latest] [paths]',
    prompt: steps(
      'The arguments name a Checkpoint (`latest` if they do not) and perhaps paths, which go after `--`.',
      'Run `cairn checkpoint restore CHECKPOINT --dry-run`, show what would change, and ask the user.',
      'Once they agree, run it with `--yes` in place of `--dry-run`, and say that `cairn undo` takes it back.',
    ),
  },
} satisfies Record<string, SlashCommand>;
