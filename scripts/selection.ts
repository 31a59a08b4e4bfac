import { existsSync } from 'node:fs';
import path from 'node:path';
import { Failure, filesAt } from './project';

export interface Selection {
  /** The test files of each suite to run. */
  files: Map<string, string[]>;
  mochaArgs: string[];
}

/**
 * Reads `[SUITE…] [FILE|FOLDER…] [mocha's options]`. A suite is a folder of `tests`, and a path narrows its suite to
 * the files at that path.
 */
export function selectTests(args: string[], suites: string[], tests: string, cwd: string): Selection {
  const firstOption = args.findIndex((arg) => arg.startsWith('-'));
  const suiteOf = (arg: string) =>
    suites.find((suite) => (path.resolve(cwd, arg) + path.sep).startsWith(path.join(tests, suite) + path.sep));
  // After an option, a word may be that option's value, so there only a path that exists picks tests.
  const picks = (arg: string, index: number) =>
    firstOption < 0 || index < firstOption || (/[\\/]/.test(arg) && suiteOf(arg) && existsSync(path.resolve(cwd, arg)));

  const picked = args.filter(picks);
  const paths = picked.filter((arg) => !suites.includes(arg));
  const unknown = paths.find((arg) => !suiteOf(arg) || !existsSync(path.resolve(cwd, arg)));
  if (unknown !== undefined) {
    throw new Failure(`"${unknown}" is neither a suite nor a path in one.`, `The suites are ${suites.join(', ')}.`);
  }

  const files = new Map<string, string[]>();
  for (const suite of suites) {
    const own = paths.filter((arg) => suiteOf(arg) === suite).map((arg) => path.resolve(cwd, arg));
    if (own.length > 0) files.set(suite, own.flatMap(testFiles));
    else if (picked.length === 0 || picked.includes(suite)) files.set(suite, testFiles(path.join(tests, suite)));
  }
  return { files, mochaArgs: args.filter((arg, index) => !picks(arg, index)) };
}

const testFiles = (place: string) => filesAt(place).filter((file) => file.endsWith('.test.ts'));
