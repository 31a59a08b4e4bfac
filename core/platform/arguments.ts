import { win32 } from 'node:path';
import { CairnError, hasCode, toCairnError } from './errors';
import { isWindows, variable, type System } from './system';

// What Windows' shells do to a command line on its way to Cairn.

/** What `cairn.cmd` sets. `words` has a colon, and then the arguments as cmd received them. */
export const BATCH_VARIABLES = { node: 'CAIRN_BATCH_NODE', cli: 'CAIRN_BATCH_CLI', words: 'CAIRN_BATCH_WORDS' };

/** Cairn's own options around a command that it runs, each with the number of its values. */
export type OwnOptions = Map<string, number>;

/**
 * PowerShell keeps the first `--` from a script, which is what npm installs there. This puts it back in front of the
 * command that follows the word at `at`, unless the line makes sense without it.
 */
export function withCommandDashes(args: string[], at: number, own: OwnOptions, system: System): string[] {
  if (!isWindows(system)) return args;
  const valuesOf = (arg = '') => (arg.includes('=') && own.has(arg.replace(/=.*/s, '')) ? 0 : own.get(arg));
  let start = at + 1;
  for (let values; (values = valuesOf(args[start])) !== undefined;) start += 1 + values;
  const [program = '-', ...rest] = args.slice(start);
  if (program.startsWith('-') || !rest.some((arg) => arg.startsWith('-') && valuesOf(arg) === undefined)) return args;
  return args.toSpliced(start, 0, '--');
}

/** How many of the last words are paths, on a line without `--`. A bare name could be a branch's, and is none. */
export function undashedPaths(words: string[], exists: (path: string) => boolean, system: System): number {
  const first = isWindows(system) ? words.findIndex((word) => /[./\\]/.test(word) && exists(word)) : -1;
  return first < 0 ? 0 : words.length - first;
}

/** cmd drops all that follows a line break. What shows it is the quote that is left open. */
export function requireWholeLine(system: System): void {
  const words = variable(system, BATCH_VARIABLES.words) ?? '';
  if (words.replace(/\\[\\"]/g, '').split('"').length % 2 === 1) return;
  throw new CairnError('invalid-argument', 'An argument has a line break or an open quote, and cmd cuts it there.', {
    hint: 'Nothing was done. Give the text on one line, or run this in Git Bash.',
  });
}

/** cmd cannot start in a network folder, and goes to Windows' own in its place. */
export function withFolderHint(error: unknown, cwd: string, system: System): unknown {
  const [words, root] = [BATCH_VARIABLES.words, 'SystemRoot'].map((name) => variable(system, name));
  if (!words || !root || win32.relative(root, cwd) !== '' || !hasCode(error, 'no-repository')) return error;
  return new CairnError('no-repository', toCairnError(error).message, {
    hint: 'cmd cannot start in a network folder that has no drive letter.',
    next: { action: 'name-repository' },
    cause: error,
  });
}
