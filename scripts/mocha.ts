import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { isolatedEnvironment, tempFolder } from '../test/support/environment';
import { Failure, ROOT } from './project';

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

/** An exit code is not proof: an extension host that is killed exits 0, and so does a test that calls `exit`. */
export function readTally(file: string): Tally {
  if (!existsSync(file)) throw new Failure('The tests stopped before they reported a result.');
  return JSON.parse(readFileSync(file, 'utf8'));
}

/** For a suite that is handed variables: the set-up in .mocharc.json would clear them. */
export function ownSetup(timeout: number) {
  return ['--no-config', '--require', require.resolve('./typescript'), '--forbid-only', '--timeout', String(timeout)];
}

interface MochaOptions {
  /** A file descriptor to write to, in place of the terminal. */
  output?: number;
  variables?: NodeJS.ProcessEnv;
  /** A command that runs the rest of its arguments. */
  wrapper?: string[];
}

export async function runMocha(args: string[], { output, variables, wrapper = [] }: MochaOptions = {}) {
  const file = path.join(tempFolder(), 'tally.json');
  const reporter = ['--reporter', require.resolve('./reporter.js'), '--reporter-option', `tally=${file}`];
  // To keep the process small: see test/support/isolate.ts.
  const node = [process.execPath, '--max-semi-space-size=2', '--expose-gc'];
  const [program, ...start] = [...wrapper, ...node, require.resolve('mocha/bin/mocha.js')];
  const mocha = spawn(program, [...start, ...reporter, ...args], {
    cwd: ROOT,
    env: { ...isolatedEnvironment(tempFolder()), ...variables },
    stdio: ['ignore', output ?? 'inherit', output ?? 'inherit'],
  });
  process.on('exit', () => mocha.kill());
  const [code] = await once(mocha, 'exit');
  const tally = readTally(file);
  // An error thrown after the last test is in no count.
  return code !== 0 && tally.failed === 0 ? { ...tally, failed: 1 } : tally;
}
