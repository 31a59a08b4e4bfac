import path from 'node:path';
import { CairnError } from '../../../core/platform/errors';
import { editorVariables, findEditor } from '../editor/find';
import { runInExtensionHost } from '../editor/host-run';
import { ownSetup, runMocha } from './mocha';
import { build, describeFailure, packExtension, ROOT, runScript } from './project';
import { registryVariables } from './registry';
import { selectTests } from './selection';
import { formatTally, sumTallies, type Tally } from './tally';

interface Suite {
  /** The bundles that its tests run. */
  bundles: string[];
  run(files: string[], mochaArgs: string[]): Promise<Tally>;
}

const ALL_BUNDLES = ['cli', 'extension', 'worker', 'language-server', 'webview'];

/** Each suite is a folder of test/. */
const SUITES: Record<string, Suite> = {
  unit: { bundles: [], run: (files, args) => runMocha([...files, ...args]) },
  cli: { bundles: ['cli', 'language-server'], run: (files, args) => runMocha([...files, ...args]) },
  faults: { bundles: ['cli'], run: (files, args) => runMocha([...files, ...args]) },
  package: {
    bundles: ALL_BUNDLES,
    run: (files, args) => runMocha([...ownSetup(600_000), ...files, ...args], registryVariables()),
  },
  editor: { bundles: ALL_BUNDLES, run: async (files, args) => runInExtensionHost(await findEditor(), files, args) },
  browser: {
    bundles: ALL_BUNDLES,
    async run(files, args) {
      const variables = editorVariables(await findEditor());
      packExtension();
      const hooks = ['--require', require.resolve('../editor/browser-hooks')];
      return runMocha([...ownSetup(240_000), ...hooks, ...files, ...args], variables);
    },
  },
};

runScript(async () => {
  const cwd = process.env.INIT_CWD ?? process.cwd();
  const { files, mochaArgs } = selectTests(process.argv.slice(2), Object.keys(SUITES), path.join(ROOT, 'test'), cwd);
  const built = new Set<string>();
  const tallies: Tally[] = [];

  for (const [name, suite] of Object.entries(SUITES)) {
    const tests = files.get(name);
    if (!tests) continue;
    console.log(`\n== ${name} ==`);
    try {
      if (tests.length === 0) throw new CairnError('no-tests', `There are no *.test.ts files in the ${name} suite.`);
      const missing = suite.bundles.filter((bundle) => !built.has(bundle));
      if (missing.length > 0) build(missing);
      for (const bundle of missing) built.add(bundle);
      tallies.push(await suite.run(tests, mochaArgs));
    } catch (error) {
      console.error(describeFailure(error));
      tallies.push({ passed: 0, failed: 1, skipped: 0 });
    }
  }

  const total = sumTallies(tallies);
  const empty = total.passed + total.failed + total.skipped === 0;
  if (empty) console.error('No test matched.');
  console.log(formatTally(total));
  return total.failed > 0 || empty ? 1 : 0;
});
