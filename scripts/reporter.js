const { writeFileSync } = require('node:fs');
const { reporters } = require('mocha');

/** Mocha's usual output, and at the end the counts in the file named by the reporter option `tally`. */
module.exports = class TallyReporter extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once('end', () => {
      const { passes: passed, failures: failed, pending: skipped } = this.stats;
      writeFileSync(options.reporterOptions.tally, JSON.stringify({ passed, failed, skipped }));
    });
  }
};
