import spawn from 'cross-spawn';
import type { ChildProcess, SpawnOptions } from 'node:child_process';
import { extname, resolve } from 'node:path';
import { CairnError } from './errors';
import { findPrograms, searchFolders } from './programs';
import { isWindows, thisSystem, variable, type System } from './system';

const CMD_FLAGS = ['/d', '/s', '/c'];

/** The words that have the system's shell run a line. */
export const inShell = (line: string, system = thisSystem()): string[] =>
  isWindows(system) ? [variable(system, 'ComSpec') ?? 'cmd.exe', ...CMD_FLAGS, line] : ['sh', '-c', line];

/** Starts a user's command. On Windows that may be a script such as `npm.cmd`, which the library hands to cmd. */
export function startProgram(words: string[], options: SpawnOptions & { cwd: string }): ChildProcess {
  const [file = '', ...args] = words;
  const system = thisSystem();
  if (!isWindows(system)) return spawn(file, args, options);
  const line = args.at(-1) ?? '';
  // cmd does not know the backslash with which other programs' quotes are escaped.
  if (words.join('\0') === inShell(line, system).join('\0'))
    return spawn(file, [...CMD_FLAGS, `"${line}"`], { ...options, windowsVerbatimArguments: true });
  if (args.some((arg) => arg.includes('\n')) && isScript(file, options.cwd, system)) {
    throw new CairnError('cannot-run', `Cannot run ${file}: cmd would cut its arguments at the first line break.`, {
      hint: 'Give each argument on one line.',
    });
  }
  return spawn(file, args, options);
}

function isScript(file: string, cwd: string, system: System): boolean {
  const folders = /[/\\]/.test(file) ? [''] : [cwd, ...searchFolders(variable(system, 'PATH'))];
  const name = /[/\\]/.test(file) ? resolve(cwd, file) : file;
  const [found = file] = findPrograms(name, folders, ['.com', '.exe', '.bat', '.cmd']);
  return /^\.(?:bat|cmd)$/i.test(extname(found));
}
