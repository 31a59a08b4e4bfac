import { Command, CommanderError } from 'commander';
import manifest from '../package.json';
import { reportError } from './output';
import { withSandboxHint } from './sandbox';

/** What adds each command to the program. They load on demand, since hooks run the CLI on every turn. */
const COMMANDS: Record<string, () => Promise<(program: Command) => void>> = {
  save: async () => (await import('./commands/save')).addSaveCommand,
  load: async () => (await import('./commands/savepoint')).addLoadCommand,
  text: async () => (await import('./commands/save')).addTextCommand,
  validate: async () => (await import('./commands/savepoint')).addValidateCommand,
  inspect: async () => (await import('./commands/savepoint')).addInspectCommand,
  'init-input': async () => (await import('./commands/savepoint')).addInitInputCommand,
  setup: async () => (await import('./commands/setup')).addSetupCommand,
  import: async () => (await import('./commands/sessions')).addImportCommand,
  status: async () => (await import('./commands/status')).addStatusCommand,
  run: async () => (await import('./commands/run')).addRunCommand,
  checkpoint: async () => (await import('./commands/checkpoint')).addCheckpointCommand,
  undo: async () => (await import('./commands/going-back')).addUndoCommand,
  sessions: async () => (await import('./commands/sessions')).addSessionsCommand,
  stash: async () => (await import('./commands/sessions')).addStashCommand,
  resume: async () => (await import('./commands/resume')).addResumeCommand,
  rewind: async () => (await import('./commands/going-back')).addRewindCommand,
  log: async () => (await import('./commands/log')).addLogCommand,
  show: async () => (await import('./commands/reading')).addShowCommand,
  search: async () => (await import('./commands/reading')).addSearchCommand,
  revert: async () => (await import('./commands/going-back')).addRevertCommand,
  why: async () => (await import('./commands/authors')).addWhyCommand,
  blame: async () => (await import('./commands/authors')).addBlameCommand,
  review: async () => (await import('./commands/authors')).addReviewCommand,
  bisect: async () => (await import('./commands/bisect')).addBisectCommand,
  note: async () => (await import('./commands/reading')).addNoteCommand,
  hook: async () => (await import('./commands/hook')).addHookCommand,
  'plugin-hook': async () => (await import('./commands/hook')).addPluginHookCommand,
  hooks: async () => (await import('./commands/setup')).addHooksCommand,
  branch: async () => (await import('./commands/branch')).addBranchCommand,
  push: async () => (await import('./commands/sharing')).addPushCommand,
  fetch: async () => (await import('./commands/sharing')).addFetchCommand,
  forget: async () => (await import('./commands/sharing')).addForgetCommand,
  milestone: async () => (await import('./commands/milestone')).addMilestoneCommand,
  mcp: async () => (await import('./commands/setup')).addMcpCommand,
  uninstall: async () => (await import('./commands/setup')).addUninstallCommand,
};

/** The program with the command that `args` name, or with every command if they name none. */
export async function createProgram(args: string[] = []): Promise<Command> {
  const program = new Command('cairn')
    .description('Version control for the context of coding agents.')
    .version(manifest.version)
    .option('--repo <dir>', 'work in this folder instead of the current one')
    .option('--json', 'print one JSON value')
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();
  const name = args.find((arg, index) => !arg.startsWith('-') && args[index - 1] !== '--repo');
  const named = Object.entries(COMMANDS).filter(([candidate]) => candidate === name);
  for (const [, load] of named.length > 0 ? named : Object.entries(COMMANDS)) (await load())(program);
  return program;
}

export async function runProgram(args: string[]): Promise<void> {
  const program = await createProgram(args);
  let running = '';
  program.hook('preAction', (_program, action) => {
    running = action.parent === program ? action.name() : `${action.parent?.name() ?? ''} ${action.name()}`;
  });
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    // Commander has printed its own message.
    if (error instanceof CommanderError) process.exitCode = error.exitCode;
    else reportError(program, withSandboxHint(error, running));
  }
}
