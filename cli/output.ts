import type { Command } from 'commander';
import { toCairnError } from '../core/platform/errors';
import { printable } from '../core/platform/text';

export const wantsJson = (command: Command): boolean => command.optsWithGlobals<{ json?: boolean }>().json === true;

/** Prints a command's result: `value` with `--json`, else its text, in which nothing can drive the terminal. */
export function respond<T>(command: Command, value: T, toText: (value: T) => string | string[]): void {
  const text = wantsJson(command) ? JSON.stringify(value, null, 2) : [toText(value)].flat().join('\n');
  if (text !== '') process.stdout.write(`${printable(text)}${text.endsWith('\n') ? '' : '\n'}`);
}

/** Something that the user should know, beside the result. */
export function warn(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

export function reportError(command: Command, error: unknown, exitCode = 1): void {
  const { code, message, hint } = toCairnError(error);
  warn(`cairn: ${message}${hint === undefined ? '' : `\n${hint}`}`);
  respond(command, { error: { code, message, hint } }, () => '');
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
