import { CLI } from '../support/cli';
import type { Command } from './measure';

export const cairnIn =
  (cwd: string) =>
  (...args: string[]): Command => ({ argv: [process.execPath, CLI, ...args], cwd });

export const NODE_START: Command = { argv: [process.execPath, '--eval', ''] };
