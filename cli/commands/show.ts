import type { Command } from 'commander';
import { showPoint } from '../../core/briefing/show';
import { repoOf } from '../input';
import { respond } from '../output';

export function register(program: Command): void {
  program
    .command('show')
    .description('read a Point, or one of its events')
    .argument('<point>', 'a Point or branch, or an address such as 4f2a9c1e:12')
    .action(async (name: string, _options: unknown, command: Command) => {
      const { markdown, ...point } = await showPoint(await repoOf(command), name);
      respond(command, point, () => markdown);
    });
}
