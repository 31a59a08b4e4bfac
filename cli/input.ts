import type { Command } from 'commander';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Repo } from '../core/git/repo';
import { undashedPaths } from '../core/platform/arguments';
import { CairnError } from '../core/platform/errors';
import { thisSystem } from '../core/platform/system';
import { printable } from '../core/platform/text';
import { takeRepo } from './early-repo';
import { progressLine, type Invocation } from './output';

/** The folder that the command works in, and that its paths are relative to, as with `git -C`. */
export const folderOf = (command: Invocation): string =>
  resolve(command.optsWithGlobals<{ repo?: string }>().repo ?? '.');

export const repoOf = async (command: Invocation): Promise<Repo> => ({
  ...(await takeRepo(folderOf(command))),
  onProgress: progressLine('Indexing Points, once'),
});

/** Goes on only with the user's consent: `--yes`, or an answer at the terminal. `preview` says what they agree to. */
export async function confirm(command: Command, preview: string, question: string): Promise<void> {
  if (command.opts<{ yes?: boolean }>().yes) return;
  process.stderr.write(`${printable(preview)}\n`);
  if (!process.stdin.isTTY) {
    throw new CairnError('not-confirmed', 'Nothing was changed, since there is no terminal to ask at.', {
      hint: 'Add --yes to go ahead.',
    });
  }
  if (!(await agrees(question))) throw new CairnError('not-confirmed', 'Nothing was changed.');
}

export type Ask = (question: string) => Promise<boolean>;

/** Asks one question after another at the terminal. Answers can be typed ahead, and the end of input is a no. */
export async function asking<T>(dialogue: (ask: Ask) => Promise<T>): Promise<T> {
  const { createInterface } = await import('node:readline');
  // The terminal's own line editing leaves Ctrl+C working between questions.
  const terminal = createInterface({ input: process.stdin, terminal: false });
  const answers: AsyncIterator<string, undefined> = terminal[Symbol.asyncIterator]();
  try {
    return await dialogue(async (question) => {
      process.stderr.write(`${printable(question)} [y/N] `);
      return /^y(es)?$/i.test((await answers.next()).value?.trim() ?? '');
    });
  } finally {
    terminal.close();
  }
}

export const agrees: Ask = (question) => asking((ask) => ask(question));

/** The command's arguments before `--`, and the paths after it. */
export function splitAtDashes(command: Command): [string[], string[]] {
  const at = process.argv.indexOf('--');
  const undashed = () =>
    undashedPaths(command.args, (path) => existsSync(resolve(folderOf(command), path)), thisSystem());
  const paths = at < 0 ? command.args.slice(command.args.length - undashed()) : process.argv.slice(at + 1);
  return [command.args.slice(0, command.args.length - paths.length), paths];
}

/** Parses an option that counts something. */
export function wholeNumber(value: string): number {
  if (/^\d{1,15}$/.test(value)) return Number(value);
  throw new CairnError('invalid-argument', `"${value}" is not a whole number.`);
}
