import type { Benchmark, Command } from './measure';
import { INPUTS } from './redaction-inputs';

const SMALL = 200_000;

const redacting = (input: string, length: number): Command => ({
  argv: [
    process.execPath,
    '--require',
    require.resolve('../../scripts/typescript'),
    require.resolve('./redaction-process'),
    input,
    String(length),
  ],
  timesItself: true,
});

export default {
  title: 'redacting 2 MB against a tenth of it, where linear time gives 10 and quadratic time 100',
  comparisons: () =>
    Object.keys(INPUTS).map((name) => ({
      name,
      subject: redacting(name, 10 * SMALL),
      baseline: [redacting(name, SMALL)],
      target: 15,
    })),
} satisfies Benchmark;
