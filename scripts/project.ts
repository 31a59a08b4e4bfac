import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { readmeForEditor } from './readme';

export const ROOT = path.resolve(__dirname, '..');
export const VSIX = path.join(ROOT, 'cairn.vsix');
export const RESULTS = path.join(ROOT, 'test-results');

/** A failure whose message says all that there is to know, so it is shown without a stack. */
export class Failure extends Error {
  constructor(...lines: string[]) {
    super(lines.join('\n'));
  }
}

/** These share their chunks, so building one builds them all. */
const FOR_NODE = ['cli', 'extension', 'worker', 'language-server'];
export const BUNDLES = [...FOR_NODE, 'webview'];
const SOURCES = ['core', 'cli', 'extension', 'language-server', 'webview-ui', 'skills'];
const SETTINGS = ['package.json', 'package-lock.json', 'tsconfig.json', 'webpack.config.js'];

/** Builds these bundles into dist/, except those that are as the same sources left them. */
export function build(bundles = BUNDLES) {
  if (bundles.length === 0) return;
  const sources = fingerprint([...SOURCES, ...SETTINGS]);
  const state = (name: string) =>
    sources + fingerprint([`dist/${name}.js`, ...(FOR_NODE.includes(name) ? ['dist/chunks', 'dist/sqlite'] : [])]);
  const stamp = (name: string) => path.join(ROOT, '.cache/built', name);
  const stale = bundles.filter((name) => !existsSync(stamp(name)) || readFileSync(stamp(name), 'utf8') !== state(name));
  if (stale.length === 0) return;
  runTool('The build', 'webpack/bin/webpack.js', ['--env', `only=${stale.join(',')}`]);
  mkdirSync(stamp(''), { recursive: true });
  const built = stale.flatMap((name) => (FOR_NODE.includes(name) ? FOR_NODE : name));
  for (const name of new Set(built)) writeFileSync(stamp(name), state(name));
}

function fingerprint(places: string[]) {
  const hash = createHash('sha1');
  for (const file of places.flatMap((place) => filesAt(path.join(ROOT, place))))
    hash.update(file).update(readFileSync(file));
  return hash.digest('hex');
}

/** The file itself, or every file below the folder. */
export function filesAt(place: string): string[] {
  if (!existsSync(place)) return [];
  if (!statSync(place).isDirectory()) return [place];
  return readdirSync(place)
    .sort()
    .flatMap((name) => filesAt(path.join(place, name)));
}

/** Packs what is in dist/ now. */
export function packExtension(out = VSIX) {
  const readme = '.cache/package/README.md';
  mkdirSync(path.dirname(path.join(ROOT, readme)), { recursive: true });
  writeFileSync(path.join(ROOT, readme), readmeForEditor(readFileSync(path.join(ROOT, 'README.md'), 'utf8')));
  const args = ['package', '--no-dependencies', '--allow-missing-repository', '--no-rewrite-relative-links'];
  runTool('Packing the extension', '@vscode/vsce/vsce', [...args, '--readme-path', readme, '--out', out]);
}

function runTool(job: string, script: string, args: string[]) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [path.join(ROOT, 'node_modules', script), ...args], {
    cwd: ROOT,
    encoding: 'utf8',
  });
  if (status !== 0) throw new Failure(`${job} failed:\n${stdout}${stderr}`);
}

export function describeFailure(error: unknown) {
  if (error instanceof Failure) return error.message;
  return error instanceof Error ? error.stack : String(error);
}

/** Runs a script's body, and exits with the code that it returns. */
export function runScript(main: () => Promise<number | void>) {
  // A signal's default action skips the `exit` listeners that stop servers and remove temporary folders.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(130));
  main().then(
    (code) => process.exit(code ?? 0),
    (error) => {
      console.error(describeFailure(error));
      process.exit(1);
    },
  );
}
