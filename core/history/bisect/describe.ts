import { plural, quotePath, shortId, someOf } from '../../platform/text';
import type { BisectResult } from './bisect';

/** The answer in a sentence or two, for any host. */
export function summarizeBisect({ outcome, suspects, others, othersPass, runs, known }: BisectResult): string {
  const cost = `(${plural(runs, 'run')}${known > 0 ? `, and ${plural(known, 'result')} known already` : ''})`;
  const turns = someOf(suspects.map(({ point, title }) => `${shortId(point)} "${title}"`));
  const meanwhile = `Somebody else changed ${someOf(others.map(quotePath))} meanwhile`;
  const caveat = othersPass
    ? `${meanwhile}, but it passes with that alone.`
    : `${meanwhile}, which was not tested apart and may be the cause.`;
  return {
    turn:
      others.length === 0
        ? `Turn ${turns} broke it ${cost}.`
        : `${othersPass ? `Turn ${turns} broke it` : `It broke during turn ${turns}`} ${cost}. ${caveat}`,
    between: `It broke between turns, by a change that no turn made ${cost}.`,
    during: `It broke during turn ${turns}, but by a change that was not the turn's ${cost}.`,
    unsure: `The break could not be narrowed to one turn ${cost}: files were skipped or have no Checkpoint, or turns overlapped. It may be ${turns}, or a change beside them.`,
    passes: `The command passes on the files as they are, so there is no break to find ${cost}.`,
    'never-passed': `The command failed on all the files that were tried, back to the oldest Checkpoint, so there is no break to find ${cost}.`,
  }[outcome];
}
