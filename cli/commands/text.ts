import { Option, type Command } from 'commander';
import { resolve } from 'node:path';
import { plural } from '../../core/platform/text';
import type { SavepointInput } from '../../core/savepoints/input';
import { readInput } from '../../core/savepoints/input-file';
import { draftText, renderText } from '../../core/savepoints/text';
import { folderOf, repoOf } from '../input';
import { respond, warn } from '../output';

export function register(program: Command): void {
  program
    .command('text')
    .description('print a handoff to paste into a chat, and write nothing')
    .option('--input <file>', 'the handoff, as JSON (default: drafted from the Session)')
    .addOption(
      new Option(
        '--session <id>',
        'the Session to draft from (default: the calling one, else the newest here)',
      ).conflicts('input'),
    )
    .addOption(
      new Option('--session-file <file>', "an agent's transcript, or any JSON Lines").conflicts(['input', 'session']),
    )
    .action(
      async (
        { input, session, sessionFile }: { input?: string; session?: string; sessionFile?: string },
        command: Command,
      ) => {
        const handoff =
          input === undefined
            ? await draftText(await repoOf(command), {}, { session, sessionFile })
            : renderText(await readHandoffInput(resolve(folderOf(command), input)));
        if (handoff.redactions > 0) warn(`Redacted ${plural(handoff.redactions, 'secret')}.`);
        respond(command, handoff, ({ text }) => text);
      },
    );
}

export async function readHandoffInput(file: string): Promise<SavepointInput> {
  const { input, ignoredKeys } = await readInput(file);
  if (ignoredKeys.length > 0) warn(`Ignored in ${file}, as unknown: ${ignoredKeys.join(', ')}.`);
  return input;
}
