import type { Command } from 'commander';
import { addNote } from '../../core/briefing/notes';
import { repoOf } from '../input';
import { respond } from '../output';
import { describeNote } from '../reports/note';

export function register(program: Command): void {
  program
    .command('note')
    .description('record that an earlier event was wrong or has been superseded')
    .argument('<address>', 'the event, as POINT:LINE')
    .argument('<text>', 'the correction')
    .action(async (address: string, text: string, _options: unknown, command: Command) => {
      respond(command, await addNote(await repoOf(command), { address, text }), describeNote);
    });
}
