import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { shellQuote } from '../../core/platform/shell';
import { tempFolder } from './environment';

export const CLI = join(__dirname, '../../dist/cli.js');

type Place = string | { root: string };
type Options = { input?: string; env?: Record<string, string> };

const spawnOptions = (place: Place, options: Options) => ({
  cwd: typeof place === 'string' ? place : place.root,
  env: { ...process.env, ...options.env },
});

/** Runs the built CLI in a folder or repository, without a terminal. */
export function cairn(place: Place, args: string[], options: Options = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], {
    ...spawnOptions(place, options),
    input: options.input,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  return { code: status, stdout, stderr };
}

/** Runs a command that must succeed, and returns its `--json` output. */
export function cairnJson(place: Place, args: string[], options: Options = {}) {
  const { code, stdout, stderr } = cairn(place, ['--json', ...args], options);
  assert.equal(code, 0, stderr + stdout);
  return JSON.parse(stdout);
}

/** Runs the CLI at a terminal, which util-linux's `script` provides, with these answers typed ahead. */
export function cairnAtTerminal(place: Place, args: string[], answers: string[], options: Options = {}) {
  const line = [process.execPath, CLI, ...args].map(shellQuote).join(' ');
  const input = answers.map((answer) => `${answer}\n`).join('');
  const { status, stdout } = spawnSync('script', ['-qec', line, '/dev/null'], {
    ...spawnOptions(place, options),
    input,
    encoding: 'utf8',
  });
  return { code: status, screen: stdout.replaceAll('\r\n', '\n') };
}

/** Runs the CLI bound by file permissions. Root is not, so it hands the repository and a copy of the CLI to another user. */
export function cairnUnprivileged(repo: { root: string }, args: string[]) {
  if (process.getuid?.() !== 0) return cairn(repo, args);
  const [home, nobody] = [tempFolder('user'), 65534];
  cpSync(dirname(CLI), join(home, 'dist'), { recursive: true });
  chmodSync(dirname(home), 0o711);
  execFileSync('chown', ['-R', `${nobody}:${nobody}`, repo.root, home]);
  const { status, stdout, stderr } = spawnSync(process.execPath, [join(home, 'dist/cli.js'), ...args], {
    ...spawnOptions(repo, { env: { HOME: home } }),
    uid: nobody,
    gid: nobody,
    encoding: 'utf8',
  });
  return { code: status, stdout, stderr };
}

/** Starts the CLI, for tests that run several at once or kill one. */
export function startCairn(place: Place, args: string[], options: Options = {}) {
  const child = spawn(process.execPath, [CLI, ...args], spawnOptions(place, options));
  child.stdin.on('error', () => undefined).end(options.input);
  const done = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
  return { child, done: done.then(([[code], stdout, stderr]) => ({ code, stdout, stderr })) };
}

/** On Linux `maxRSS` starts from that of the parent, which may be the larger. */
const REPORTER = `process.on('exit', () => {
  const fs = require('node:fs');
  const own = process.platform === 'linux' && /VmHWM:\\s*(\\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1];
  fs.writeFileSync(__dirname + '/peak', String(own || process.resourceUsage().maxRSS));
})`;

/** Runs the built CLI, and also gives its time and the most memory that it held. Git's memory is not counted. */
export function measureCairn(
  cwd: string,
  args: string[],
  { heapMb, ...options }: { heapMb?: number; env?: NodeJS.ProcessEnv; input?: string } = {},
) {
  const folder = tempFolder();
  writeFileSync(join(folder, 'report.js'), REPORTER);
  writeFileSync(join(folder, 'peak'), 'NaN');
  const flags = ['--require', join(folder, 'report.js'), ...(heapMb ? [`--max-old-space-size=${heapMb}`] : [])];
  const began = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, [...flags, CLI, ...args], {
    ...options,
    cwd,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  const ms = performance.now() - began;
  return { code: status, stdout, stderr, ms, peakMb: Number(readFileSync(join(folder, 'peak'), 'utf8')) / 1024 };
}
