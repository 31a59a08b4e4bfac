import type { Command } from 'commander';
import { resolve } from 'node:path';
import { plural } from '../../core/platform/text';
import type { SavepointInput } from '../../core/savepoints/input';
import { readInput } from '../../core/savepoints/input-file';
import { renderText } from '../../core/savepoints/text';
import { folderOf } from '../input';
import { respond, warn } from '../output';

export function register(program: Command): void {
  program
    .command('text')
    .description('print a handoff to paste into a chat, and write nothing')
    .requiredOption('--input <file>', 'the handoff, as JSON (see init-input)')
    .action(async (flags: { input: string }, command: Command) => {
      const handoff = renderText(await readHandoffInput(resolve(folderOf(command), flags.input)));
      if (handoff.redactions > 0) warn(`Redacted ${plural(handoff.redactions, 'secret')}.`);
      respond(command, handoff, ({ text }) => text);
    });
}

export async function readHandoffInput(file: string): Promise<SavepointInput> {
  const { input, ignoredKeys } = await readInput(file);
  if (ignoredKeys.length > 0) warn(`Ignored in ${file}, as unknown: ${ignoredKeys.join(', ')}.`);
  return input;
}
