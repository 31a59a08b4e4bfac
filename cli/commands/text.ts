import type { Command } from 'commander';
import { resolve } from 'node:path';
import { repoAt } from '../../core/git/repo';
import { plural } from '../../core/platform/text';
import { needsDraft } from '../../core/savepoints/drafting/fill';
import { draftText, renderText } from '../../core/savepoints/text';
import { addHandoffOptions, fromFlags, readHandoffInput, type HandoffFlags } from '../handoff-flags';
import { folderOf, repoOf } from '../input';
import { respond, warn } from '../output';

export function register(program: Command): void {
  addHandoffOptions(program.command('text'))
    .description('print a handoff to paste into a chat, and write nothing')
    .action(async (flags: HandoffFlags, command: Command) => {
      const handoff = await textOf(flags, command);
      if (handoff.redactions > 0) warn(`Redacted ${plural(handoff.redactions, 'secret')}.`);
      respond(command, handoff, ({ text }) => text);
    });
}

async function textOf(flags: HandoffFlags, command: Command) {
  const folder = folderOf(command);
  if (flags.input !== undefined) return renderText(await readHandoffInput(resolve(folder, flags.input)));
  const input = fromFlags(flags);
  // A whole handoff needs no repository.
  const repo = needsDraft(input) ? await repoOf(command) : await repoAt(folder);
  return repo ? draftText(repo, input, { session: flags.session, sessionFile: flags.sessionFile }) : renderText(input);
}
