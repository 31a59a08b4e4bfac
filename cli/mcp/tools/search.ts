import * as z from 'zod';
import { searchPoints } from '../../../core/points/search';
import { matchRows } from '../../reports/search';
import { fittingLines } from '../paging';
import { defineTool, OFFSET } from '../tool';

export const search = defineTool({
  name: 'search',
  title: 'Search earlier Sessions',
  description:
    'Finds text in the prompts, answers, commands and tool output of every saved Session, newest first. Use it to ' +
    'learn what was asked, tried or decided before. Each line is an address for `show`, who spoke, and an excerpt.',
  effect: 'reads',
  input: {
    text: z.string().describe('One word or phrase, taken literally, in any case. Not a pattern.'),
    limit: z.int().min(1).max(100).default(20).describe('The most matches to list.'),
    offset: OFFSET,
  },
  async run(repo, query) {
    const { matches, more, damaged } = await searchPoints(repo, query);
    const rows = fittingLines(matchRows(matches));
    if (rows.length === 0) return [query.offset > 0 ? 'There are no more matches.' : 'Nothing was found.', ...damaged];
    const next = `[There are more matches. Call again with offset: ${query.offset + rows.length}.]`;
    return [...rows, ...damaged, ...(more || rows.length < matches.length ? [next] : [])];
  },
});
