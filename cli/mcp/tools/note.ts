import * as z from 'zod';
import { addNote } from '../../../core/briefing/notes';
import { describeNote } from '../../reports/note';
import { defineTool } from '../tool';

export const note = defineTool({
  name: 'note',
  title: 'Correct an earlier event',
  description:
    'Records that a saved event was wrong or has been superseded. Nothing is rewritten: whoever reads that event ' +
    'later sees the note beside it. Call it when you find that the history would mislead the next agent.',
  effect: 'records',
  input: {
    address: z.string().describe('The event, as POINT:LINE.'),
    text: z.string().describe('What was wrong, or what holds now.'),
  },
  run: async (repo, request) => describeNote(await addNote(repo, { ...request, role: 'assistant' })),
});
