import { execFileSync } from 'node:child_process';
import { CLI } from '../support/cli';
import { tempFolder } from '../support/environment';
import type { Command } from './measure';

export const cairnIn =
  (cwd: string) =>
  (...args: string[]): Command => ({ argv: [process.execPath, CLI, ...args], cwd });

/** Gives the home folder a launcher, as set-up does. Without one, Cairn keeps no code cache. */
export function setUp(env: NodeJS.ProcessEnv) {
  const options = { cwd: tempFolder(), env };
  execFileSync('git', ['init', '--quiet'], options);
  execFileSync(process.execPath, [CLI, 'hooks', 'install'], options);
}

export const NODE_START: Command = { argv: [process.execPath, '--eval', ''] };
