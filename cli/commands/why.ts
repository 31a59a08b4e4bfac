import type { Command } from 'commander';
import { CairnError } from '../../core/platform/errors';
import { oneLine, shortId, timeAgo } from '../../core/platform/text';
import { quote, shortAddress } from '../../core/points/reading/markdown';
import { whyLine, type LineOrigin } from '../../core/turns/why';
import { repoOf } from '../input';
import { respond } from '../output';

const QUOTED = 4000;

export function register(program: Command): void {
  program
    .command('why')
    .description('show the prompt and turn that wrote a line')
    .argument('<file:line>', 'as in src/cart.js:12')
    .action(async (place: string, _options: unknown, command: Command) => {
      const [, file, line] = /^(.+):(\d+)$/s.exec(place) ?? [];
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

export function describeOrigin(origin: LineOrigin | undefined): string[] {
  if (!origin) return ['No agent is known to have written this line.'];
  const { point, address, prompt, agent, createdAt, concurrent } = origin;
  return [
    `Written by ${oneLine(agent ?? 'an agent', 40)} in turn ${shortId(point)}, ${timeAgo(createdAt)}.`,
    ...(concurrent ? ['Another Session was active during that turn, and may have written it instead.'] : []),
    ...(address === null || prompt === null
      ? ['Its prompt was not recorded.']
      : [`The prompt, at ${shortAddress(address)}:`, quote(prompt, QUOTED)]),
    `\`cairn show ${shortId(point)}\` has the turn.`,
  ];
}
