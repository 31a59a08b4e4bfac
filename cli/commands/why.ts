import type { Command } from 'commander';
import { whyLine } from '../../core/history/why';
import { CairnError } from '../../core/platform/errors';
import { repoOf } from '../input';
import { respond } from '../output';
import { describeOrigin } from '../reports/why';

export function register(program: Command): void {
  program
    .command('why')
    .description('show the prompt and turn that wrote a line')
    .argument('<file:line>', 'as in src/cart.js:12')
    .action(async (place: string, _options: unknown, command: Command) => {
      // Compilers and search tools add a column.
      const [, file, line] = /^(.+?):(\d+)(?::\d+)?$/s.exec(place) ?? [];
      if (file === undefined) {
        throw new CairnError('invalid-argument', `"${place}" names no line.`, {
          hint: 'Give FILE:LINE, as in src/cart.js:12.',
        });
      }
      const origin = await whyLine(await repoOf(command), { file, line: Number(line) });
      const { point = null, address = null, prompt = null } = origin ?? {};
      respond(command, { point, address, prompt }, () => describeOrigin(origin));
    });
}
