import { Command, CommanderError } from 'commander';
import manifest from '../package.json';
import { reportError } from './output';
import { withSandboxHint } from './sandbox';

/** Each command's module adds it to the program. They load on demand, since hooks run the CLI on every turn. */
const COMMANDS: Record<string, () => Promise<{ register: (program: Command) => void }>> = {
  save: () => import('./commands/save'),
  load: () => import('./commands/load'),
  text: () => import('./commands/text'),
  validate: () => import('./commands/validate'),
  inspect: () => import('./commands/inspect'),
  'init-input': () => import('./commands/init-input'),
  setup: () => import('./commands/setup'),
  status: () => import('./commands/status'),
  run: () => import('./commands/run'),
  checkpoint: () => import('./commands/checkpoint'),
  undo: () => import('./commands/undo'),
  sessions: () => import('./commands/sessions'),
  stash: () => import('./commands/stash'),
  resume: () => import('./commands/resume'),
  rewind: () => import('./commands/rewind'),
  log: () => import('./commands/log'),
  show: () => import('./commands/show'),
  search: () => import('./commands/search'),
  revert: () => import('./commands/revert'),
  why: () => import('./commands/why'),
  note: () => import('./commands/note'),
  hook: () => import('./commands/hook'),
  hooks: () => import('./commands/hooks'),
  branch: () => import('./commands/branch'),
  push: () => import('./commands/push'),
  fetch: () => import('./commands/fetch'),
  forget: () => import('./commands/forget'),
  milestone: () => import('./commands/milestone'),
  mcp: () => import('./commands/mcp'),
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
  for (const [, load] of named.length > 0 ? named : Object.entries(COMMANDS)) (await load()).register(program);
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
