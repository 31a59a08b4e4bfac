import type { Command } from 'commander';
import { SEARCH_LIMIT, searchPoints } from '../../core/points/search';
import { repoOf, wholeNumber } from '../input';
import { respond, warn } from '../output';
import { matchRows } from '../reports/search';

export function register(program: Command): void {
  program
    .command('search')
    .description('find text in the events of all Points, newest first')
    .argument('<text>', 'taken literally, in any case')
    .option('-n, --limit <count>', 'list at most this many', wholeNumber, SEARCH_LIMIT)
    .option('--offset <count>', 'pass over this many first', wholeNumber, 0)
    .action(async (text: string, options: { limit: number; offset: number }, command: Command) => {
      const { matches, more, damaged } = await searchPoints(await repoOf(command), { text, ...options });
      respond(command, matches, matchRows);
      damaged.forEach(warn);
      if (more) warn(`There are more. Add --offset ${options.offset + matches.length} for the next ones.`);
      else if (matches.length === 0) warn('Nothing was found.');
    });
}
