import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import Mocha from 'mocha';
import { CairnError } from '../../../core/platform/errors';

export interface Tally {
  passed: number;
  failed: number;
  skipped: number;
}

export const sumTallies = (tallies: Tally[]) =>
  tallies.reduce(
    (a, b) => ({ passed: a.passed + b.passed, failed: a.failed + b.failed, skipped: a.skipped + b.skipped }),
    { passed: 0, failed: 0, skipped: 0 },
  );

export const formatTally = ({ passed, failed, skipped }: Tally) =>
  `${passed} passed, ${failed} failed, ${skipped} skipped`;

/** An exit code is not proof: an extension host that is killed exits 0, and so does a test that calls `exit`. */
export function readTally(file: string): Tally {
  if (!existsSync(file)) throw new CairnError('no-result', 'The tests stopped before they reported a result.');
  return JSON.parse(readFileSync(file, 'utf8'));
}

/** Mocha's usual output, and at the end the counts in the file named by the reporter option `tally`. */
export default class TallyReporter extends Mocha.reporters.Spec {
  constructor(runner: Mocha.Runner, options: Mocha.MochaOptions) {
    super(runner, options);
    runner.once('end', () => {
      const { passes: passed, failures: failed, pending: skipped } = this.stats;
      writeFileSync(options.reporterOptions.tally, JSON.stringify({ passed, failed, skipped }));
    });
  }
}
