import spawn from 'cross-spawn';
import type { ChildProcess, SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { CairnError, isMissing } from './errors';
import { findPrograms, searchFolders } from './programs';
import { isWindows, thisSystem, variable } from './system';

const CMD_FLAGS = ['/d', '/s', '/c'];

/** The words that have the system's shell run a line. */
export const inShell = (line: string, system = thisSystem()): string[] =>
  isWindows(system) ? [variable(system, 'ComSpec') ?? 'cmd.exe', ...CMD_FLAGS, line] : ['sh', '-c', line];

/** What to put after `--` to have a shell read a line. Windows has `sh` only inside Git Bash. */
export const shellExample = (system = thisSystem()): string => (isWindows(system) ? 'cmd /c "…"' : "sh -c '…'");

/** A command of Cairn's own choosing. Windows would take a program of that name that came with a clone before the PATH's. */
export function fromPath([name = '', ...args]: string[]): string[] {
  if (!isWindows(thisSystem())) return [name, ...args];
  const [program] = findPrograms(name, searchFolders(), ['.exe', '.cmd', '.bat']);
  if (program === undefined) throw new CairnError('cannot-run', `Cannot run ${name}: no such command.`);
  return [program, ...args];
}

/** Starts a user's command. On Windows that may be a script such as `npm.cmd`, which the library hands to cmd. */
export function startProgram(words: string[], options: SpawnOptions): ChildProcess {
  const [file = '', ...args] = words;
  const system = thisSystem();
  if (!isWindows(system)) return spawn(file, args, options);
  const line = args.at(-1) ?? '';
  // cmd does not know the backslash with which other programs' quotes are escaped.
  if (words.join('\0') === inShell(line, system).join('\0'))
    return spawn(file, [...CMD_FLAGS, `"${line}"`], { ...options, windowsVerbatimArguments: true });
  try {
    return spawn(file, args, options);
  } catch (cause) {
    // The library refuses what cmd would cut.
    if (!(cause instanceof TypeError) || !args.some((arg) => /[\r\n]/.test(arg))) throw cause;
    throw new CairnError('cannot-run', `Cannot run ${file}: cmd would cut its arguments at the first line break.`, {
      hint: 'Give each argument on one line.',
      cause,
    });
  }
}

/** A started command's exit code, as a shell gives it. `prefix` is what the user types ahead of the command. */
export async function exitCode(child: ChildProcess, event: 'exit' | 'close', name = '', prefix = ''): Promise<number> {
  try {
    const [code, signal] = (await once(child, event)) as [number | null, NodeJS.Signals];
    return code ?? 128 + constants.signals[signal];
  } catch (cause) {
    throw new CairnError('cannot-run', `Cannot run ${name}: ${isMissing(cause) ? 'no such command' : String(cause)}.`, {
      hint: `Give the command as separate words. For shell syntax, use \`${prefix}${shellExample()}\`.`,
      cause,
    });
  }
}
