import { buildSync } from 'esbuild';
import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { tempFolder } from '../test/support/environment';
import { readTally, type Tally } from './mocha';
import { condaPackage, findProgram, toolFolder } from './programs';
import { Failure, ROOT } from './project';

const onDriveZ = (file: string) => `Z:${file.replaceAll('/', '\\')}`;

/** Runs test files in Windows' own Node. They are bundled first, since esbuild is installed for this system alone. */
export function runUnderWine(files: string[], mochaArgs: string[]): Tally {
  if (!findProgram('wine')) throw new Failure('These tests need Wine.', 'On Debian, install wine and wine64.');
  const node = condaPackage('nodejs', '22', 'win-64');
  const [home, work] = [toolFolder('wine'), tempFolder()];
  const env = {
    PATH: process.env.PATH,
    LANG: 'C.UTF-8',
    HOME: home,
    WINEPATH: onDriveZ(node),
    WINEDEBUG: '-all',
    // Otherwise it offers to download .NET and a browser, and adds to the desktop's menus.
    WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
  };

  function wine(...args: string[]) {
    // Node cannot open a Unix pipe there.
    const log = path.join(work, 'output');
    const output = openSync(log, 'w');
    const { status } = spawnSync('wine', args, { cwd: ROOT, env, stdio: ['ignore', output, output] });
    closeSync(output);
    return { status, output: readFileSync(log, 'utf8') };
  }

  const ready = path.join(home, '.installed');
  if (!existsSync(ready)) {
    mkdirSync(home, { recursive: true });
    const { status, output } = wine('winecfg', '-v', 'win10');
    if (status !== 0) throw new Failure('Wine could not be set up.', output);
    writeFileSync(ready, '');
  }

  const bundle = path.join(ROOT, '.cache', 'windows', 'tests.js');
  const imports = [path.join(ROOT, 'test/support/isolate.ts'), ...files].map(
    (file) => `import ${JSON.stringify(file)};`,
  );
  buildSync({
    stdin: { contents: imports.join('\n'), resolveDir: ROOT },
    outfile: bundle,
    bundle: true,
    platform: 'node',
    packages: 'external',
    loader: { '.md': 'text' },
    logLevel: 'error',
  });
  const tally = path.join(work, 'tally.json');
  const { status, output } = wine(
    path.join(node, 'node.exe'),
    onDriveZ(require.resolve('mocha/bin/mocha.js')),
    ...['--no-config', '--forbid-only', '--timeout', '180000', onDriveZ(bundle), ...mochaArgs],
    ...['--reporter', onDriveZ(require.resolve('./reporter.js')), '--reporter-option', `tally=${onDriveZ(tally)}`],
  );
  console.log(output);
  const counts = readTally(tally);
  return status !== 0 && counts.failed === 0 ? { ...counts, failed: 1 } : counts;
}
