import type { Command } from 'commander';
import { plural, shortId } from '../../core/platform/text';
import { addNote, type SavedNote } from '../../core/points/note';
import { shortAddress } from '../../core/points/reading/markdown';
import { repoOf } from '../input';
import { respond } from '../output';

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

export const describeNote = ({ id, target, branch, redactions }: SavedNote): string[] => [
  `Saved note ${shortId(id)} on ${branch}. It corrects ${shortAddress(target)}.`,
  ...(redactions > 0 ? [`Redacted ${plural(redactions, 'secret')}.`] : []),
];
