import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { isolatedEnvironment, tempFolder } from '../environment';
import { ROOT } from './project';
import { readTally } from './tally';

/** For a suite that is handed variables: the set-up in .mocharc.json would clear them. */
export function ownSetup(timeout: number) {
  return ['--no-config', '--require', require.resolve('../typescript'), '--forbid-only', '--timeout', String(timeout)];
}

/** `wrapper` is a command that runs the rest of its arguments. */
export async function runMocha(args: string[], variables: NodeJS.ProcessEnv = {}, wrapper: string[] = []) {
  const file = path.join(tempFolder(), 'tally.json');
  const reporter = ['--reporter', require.resolve('./reporter.js'), '--reporter-option', `tally=${file}`];
  const [program, ...start] = [...wrapper, process.execPath, require.resolve('mocha/bin/mocha.js')];
  const mocha = spawn(program, [...start, ...reporter, ...args], {
    cwd: ROOT,
    env: { ...isolatedEnvironment(tempFolder()), ...variables },
    stdio: ['ignore', 'inherit', 'inherit'],
  });
  process.on('exit', () => mocha.kill());
  const [code] = await once(mocha, 'exit');
  const tally = readTally(file);
  // An error thrown after the last test is in no count.
  return code !== 0 && tally.failed === 0 ? { ...tally, failed: 1 } : tally;
}
