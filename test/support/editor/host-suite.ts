import { parseArgs } from 'node:util';
import Mocha from 'mocha';
import TallyReporter from '../../../scripts/reporter';

/** What to run, handed to the extension host in CAIRN_TEST_PLAN. */
export interface HostPlan {
  files: string[];
  mochaArgs: string[];
  tally: string;
}

/** Mocha's command line does not run in an extension host, so these of its options are read here. */
const OPTIONS = {
  grep: { type: 'string', short: 'g' },
  fgrep: { type: 'string', short: 'f' },
  invert: { type: 'boolean', short: 'i' },
  bail: { type: 'boolean', short: 'b' },
  timeout: { type: 'string', short: 't', default: '90000' },
} as const;

export async function run() {
  const plan: HostPlan = JSON.parse(process.env.CAIRN_TEST_PLAN ?? '');
  const mocha = new Mocha({
    ...parseArgs({ args: plan.mochaArgs, options: OPTIONS }).values,
    forbidOnly: true,
    reporter: TallyReporter,
    reporterOptions: { tally: plan.tally },
  });
  for (const file of plan.files) mocha.addFile(file);
  const failures = await new Promise<number>((resolve) => mocha.run(resolve));
  if (failures > 0) throw `${failures} failed in the extension host.`;
}
