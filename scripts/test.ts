import { execSync } from 'node:child_process';
import { openSync, readFileSync, writeSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { tempFolder } from '../test/support/environment';
import { editorVariables, findEditor } from './editor/find';
import { ownSetup, runMocha, sumTallies, type Tally } from './mocha';
import { condaPackage, findProgram } from './programs';
import { build, BUNDLES, describeFailure, Failure, packExtension, ROOT } from './project';
import { selectTests } from './selection';

/** A folder of test/. */
interface Suite {
  /** The bundles that its tests run. */
  bundles: string[];
  /** It spends much of its time waiting for an editor, so the other suites run beside it. */
  opensEditor?: true;
  run(files: string[], mochaArgs: string[], output?: number): Promise<Tally>;
}

/** One process for each core, each taking the next file. */
function inParallel(files: string[]) {
  const jobs = Math.min(availableParallelism(), files.length);
  return jobs > 1 ? ['--parallel', '--jobs', String(jobs), ...files] : files;
}

const headless: Suite['run'] = (files, args, output) => runMocha([...inParallel(files), ...args], { output });

const SUITES: Record<string, Suite> = {
  unit: { bundles: [], run: headless },
  cli: { bundles: ['cli', 'language-server'], run: headless },
  faults: { bundles: ['cli'], run: headless },
  desktop: { bundles: BUNDLES, run: headless },
  package: {
    bundles: BUNDLES,
    run: (files, args, output) =>
      runMocha([...ownSetup(600_000), ...inParallel(files), ...args], { output, variables: registryVariables() }),
  },
  editor: {
    bundles: BUNDLES,
    opensEditor: true,
    async run(files, args) {
      const { runInExtensionHost } = await import('../test/support/editor/host-run');
      return runInExtensionHost(await findEditor(), files, args);
    },
  },
  browser: {
    bundles: BUNDLES,
    opensEditor: true,
    async run(files, args) {
      const variables = editorVariables(await findEditor());
      packExtension();
      const hooks = ['--require', require.resolve('../test/support/editor/browser-hooks')];
      return runMocha([...ownSetup(240_000), ...hooks, ...files, ...args], { variables });
    },
  },
};

const AGENTS_SUITE: Suite = {
  bundles: ['cli'],
  async run(files, args) {
    const { installAgents, loopbackOnly } = await import('../test/support/agents/install');
    installAgents();
    const wrapper = loopbackOnly();
    if (!wrapper) console.error('There is no network namespace here, so only their settings keep the agents offline.');
    return runMocha(['--timeout', '300000', '--slow', '0', ...inParallel(files), ...args], { wrapper });
  },
};

const WINDOWS_SUITES: Record<string, Suite> = {
  windows: {
    bundles: [],
    run: async (files, args) =>
      process.platform === 'win32' ? headless(files, args) : (await import('./wine')).runUnderWine(files, args),
  },
  shells: {
    bundles: [],
    run(files, args) {
      if (process.platform === 'win32' || findProgram('pwsh')) return headless(files, args);
      const PATH = process.env.PATH + path.delimiter + path.join(condaPackage('powershell', '7'), 'bin');
      return runMocha([...files, ...args], { variables: { PATH } });
    },
  },
};

export const testWindows = (args: string[]) => runSuites(WINDOWS_SUITES, args);

export const test = (args: string[]) => runSuites(SUITES, args);

export const testAgents = (args: string[]) => runSuites({ agents: AGENTS_SUITE }, args);

async function runSuites(suites: Record<string, Suite>, args: string[]) {
  const cwd = process.env.INIT_CWD ?? process.cwd();
  const { files, mochaArgs } = selectTests(args, Object.keys(suites), path.join(ROOT, 'test'), cwd);
  if (process.env.CAIRN_GIT) {
    process.env.PATH = path.join(condaPackage('git', process.env.CAIRN_GIT), 'bin') + path.delimiter + process.env.PATH;
  }
  const built = new Set<string>();
  const results = new Map<string, { tally: Tally; seconds: number }>();

  async function runInTurn(names: string[], output?: number) {
    const say = (line: string) => (output ? writeSync(output, `${line}\n`) : console.log(line));
    for (const name of names) {
      say(`\n== ${name} ==`);
      const began = performance.now();
      let tally = { passed: 0, failed: 1, skipped: 0 };
      try {
        if (files.get(name).length === 0) throw new Failure(`There are no *.test.ts files in the ${name} suite.`);
        // Once only, so that an edit during the run does not replace a bundle under a test.
        build(suites[name].bundles.filter((bundle) => !built.has(bundle)));
        for (const bundle of suites[name].bundles) built.add(bundle);
        tally = await suites[name].run(files.get(name), mochaArgs, output);
      } catch (error) {
        say(describeFailure(error));
      }
      results.set(name, { tally, seconds: Math.round((performance.now() - began) / 1000) });
    }
  }

  const names = [...files.keys()];
  const inEditor = names.filter((name) => suites[name].opensEditor);
  const others = names.filter((name) => !suites[name].opensEditor);
  if (inEditor.length > 0 && others.length > 0) {
    console.log(`Running ${others.join(', ')} in the background. Their output comes last.`);
    const log = path.join(tempFolder(), 'output');
    await Promise.all([runInTurn(others, openSync(log, 'a')), runInTurn(inEditor)]);
    await new Promise((flushed) => process.stdout.write(readFileSync(log), flushed));
  } else await runInTurn(names);

  for (const name of names.length > 1 ? names : []) {
    const { tally, seconds } = results.get(name);
    console.log(`${name.padEnd(8)} ${String(seconds).padStart(4)} s  ${tally.failed > 0 ? 'FAILED' : 'ok'}`);
  }
  const { passed, failed, skipped } = sumTallies([...results.values()].map(({ tally }) => tally));
  const empty = passed + failed + skipped === 0;
  if (empty) console.error('No test matched.');
  console.log(`${passed} passed, ${failed} failed, ${skipped} skipped`);
  return failed > 0 || empty ? 1 : 0;
}

/** What npm needs to reach the developer's registry and cache from a temporary HOME. */
function registryVariables(): NodeJS.ProcessEnv {
  const network = /^(https?_proxy|no_proxy|node_extra_ca_certs)$/i;
  const setting = (key: string) => execSync(`npm config get ${key}`, { encoding: 'utf8' }).trim();
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => network.test(name))),
    npm_config_registry: setting('registry'),
    npm_config_cache: setting('cache'),
  };
}
