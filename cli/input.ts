import type { Command } from 'commander';
import { resolve } from 'node:path';
import type { Repo } from '../core/git/repo';
import { CairnError } from '../core/platform/errors';
import { printable } from '../core/platform/text';
import { takeRepo } from './early-repo';

/** The folder that the command works in, and that its paths are relative to, as with `git -C`. */
export const folderOf = (command: Command): string => resolve(command.optsWithGlobals<{ repo?: string }>().repo ?? '.');

export const repoOf = (command: Command): Promise<Repo> => takeRepo(folderOf(command));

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

/** Asks at the terminal. */
export async function agrees(question: string): Promise<boolean> {
  const { createInterface } = await import('node:readline/promises');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${printable(question)} [y/N] `).finally(() => terminal.close());
  return /^y(es)?$/i.test(answer.trim());
}

/** The command's arguments before `--`, and the paths after it. */
export function splitAtDashes(command: Command): [string[], string[]] {
  const at = process.argv.indexOf('--');
  const paths = at < 0 ? [] : process.argv.slice(at + 1);
  return [command.args.slice(0, command.args.length - paths.length), paths];
}

/** Parses an option that counts something. */
export function wholeNumber(value: string): number {
  if (/^\d{1,15}$/.test(value)) return Number(value);
  throw new CairnError('invalid-argument', `"${value}" is not a whole number.`);
}
