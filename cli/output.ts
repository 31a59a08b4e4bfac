import type { Command } from 'commander';
import { isAction, withAdvice, wordAdvice, type Advice } from '../core/platform/actions';
import { toCairnError } from '../core/platform/errors';
import { printable } from '../core/platform/text';

/** A command, as far as its options go. */
export type Invocation = Pick<Command, 'optsWithGlobals'>;

export const wantsJson = (command: Invocation): boolean => command.optsWithGlobals<{ json?: boolean }>().json === true;

/** Scripts read advice as a string, at the end of `problem`, `hint` or `message`. `next` stays beside it as data. */
function worded(_key: string, value: unknown): unknown {
  const said = value as (Advice & { message: string; problem?: string | null }) | null;
  if (!Array.isArray(said?.next) || !said.next.some(isAction)) return value;
  if (said.problem) return { ...said, problem: withAdvice({ ...said, message: said.problem }) };
  // A hook's failure was read from a file, which has no key for an undefined hint.
  if ('hint' in said || 'event' in said) return { ...said, hint: wordAdvice(said) };
  return 'message' in said ? { ...said, message: withAdvice(said) } : value;
}

/** Prints a command's result: `value` with `--json`, else its text, in which nothing can drive the terminal. */
export function respond<T>(command: Invocation, value: T, toText: (value: T) => string | string[]): void {
  const text = wantsJson(command) ? JSON.stringify(value, worded, 2) : [toText(value)].flat().join('\n');
  if (text !== '') process.stdout.write(`${printable(text)}${text.endsWith('\n') ? '' : '\n'}`);
}

/** Something that the user should know, beside the result. */
export function warn(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

export function reportError(command: Invocation, error: unknown, exitCode = 1): void {
  const { code, message, hint, next } = toCairnError(error);
  warn([`cairn: ${message}`, wordAdvice({ hint, next }) ?? []].flat().join('\n'));
  respond(command, { error: { code, message, hint, next } }, () => '');
  process.exitCode = exitCode;
}

/** Lines whose columns line up. The last column is free text. */
export function table(rows: string[][]): string[] {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  return rows.map((row) =>
    row
      .map((cell, column) => (column < row.length - 1 ? cell.padEnd(widths[column] ?? 0) : cell))
      .join('  ')
      .trimEnd(),
  );
}

const QUIET_SECONDS = 2;

/** Counts up on one line of the terminal. A log gets a line now and then, and none from a short run. */
export function progressLine(title: string): (done: number, total: number) => void {
  let last = process.uptime();
  return (done, total) => {
    if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${done < total ? `${title}: ${done} of ${total}` : ''}`);
    else if (process.uptime() - last > QUIET_SECONDS) {
      last = process.uptime();
      warn(`${title}: ${done} of ${total}`);
    }
  };
}
