import { Command, CommanderError } from 'commander';
import { BATCH_VARIABLES, requireWholeLine, withCommandDashes, withFolderHint } from '../core/platform/arguments';
import { thisSystem, type System } from '../core/platform/system';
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

const nameAt = (args: string[]) => args.findIndex((arg, index) => !arg.startsWith('-') && args[index - 1] !== '--repo');

/** The program with the command that `args` name, or with every command if they name none. */
export async function createProgram(args: string[] = []): Promise<Command> {
  const program = new Command('cairn')
    .description('Version control for the context of coding agents.')
    .version(manifest.version)
    .option('--repo <dir>', 'work in this folder instead of the current one')
    .option('--json', 'print one JSON value')
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();
  const name = args[nameAt(args)];
  const named = Object.entries(COMMANDS).filter(([candidate]) => candidate === name);
  for (const [, load] of named.length > 0 ? named : Object.entries(COMMANDS)) (await load())(program);
  return program;
}

/** The arguments as they were typed, where they end in a command for Cairn to run. */
export function asTyped(program: Command, args: string[], system: System): string[] {
  const at = nameAt(args);
  const command = program.commands.find((each) => each.name() === args[at]);
  if (command?.registeredArguments[0]?.name() !== 'command') return args;
  const options = [...program.options, ...command.options].filter(({ long }) => long !== '--version');
  return withCommandDashes(
    args,
    at,
    new Map(options.map(({ long = '', required }) => [long, Number(required)])),
    system,
  );
}

export async function runProgram(args: string[]): Promise<void> {
  const system = { ...thisSystem(), env: { ...process.env } };
  // Commands that Cairn runs must not inherit these.
  for (const name of Object.values(BATCH_VARIABLES)) Reflect.deleteProperty(process.env, name);
  const program = await createProgram(args);
  let running = '';
  program.hook('preAction', (_program, action) => {
    running = action.parent === program ? action.name() : `${action.parent?.name() ?? ''} ${action.name()}`;
  });
  try {
    requireWholeLine(system);
    await program.parseAsync(asTyped(program, args, system), { from: 'user' });
  } catch (error) {
    // Commander has printed its own message.
    if (error instanceof CommanderError) process.exitCode = error.exitCode;
    else reportError(program, withFolderHint(withSandboxHint(error, running), process.cwd(), system));
  }
}
