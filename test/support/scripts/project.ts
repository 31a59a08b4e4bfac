import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { CairnError } from '../../../core/platform/errors';

export const ROOT = path.resolve(__dirname, '../../..');
export const VSIX = path.join(ROOT, 'cairn.vsix');
export const RESULTS = path.join(ROOT, 'test-results');

/** Builds the named bundles into dist/, or all of them. */
export function build(only: string[] = []) {
  const args = only.length > 0 ? ['--env', `only=${only.join(',')}`] : [];
  runTool('The build', 'webpack/bin/webpack.js', args);
}

/** Packs what is in dist/ now. */
export function packExtension(out = VSIX) {
  const args = ['package', '--no-dependencies', '--allow-missing-repository', '--no-rewrite-relative-links'];
  runTool('Packing the extension', '@vscode/vsce/vsce', [...args, '--out', out]);
}

function runTool(job: string, script: string, args: string[]) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [path.join(ROOT, 'node_modules', script), ...args], {
    cwd: ROOT,
    encoding: 'utf8',
  });
  if (status !== 0) throw new CairnError('tool-failed', `${job} failed:\n${stdout}${stderr}`);
}

export function describeFailure(error: unknown) {
  if (error instanceof CairnError) return [error.message, error.hint].filter(Boolean).join('\n');
  return error instanceof Error ? error.stack : String(error);
}

/** Runs a script's body, and exits with the code that it returns. */
export function runScript(main: () => Promise<number>) {
  // A signal's default action skips the `exit` listeners that stop servers and remove temporary folders.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(130));
  main().then(
    (code) => process.exit(code),
    (error) => {
      console.error(describeFailure(error));
      process.exit(1);
    },
  );
}
