import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { toRepoPath, type Repo } from '../git/repo';
import type { Run } from './runs';
import type { TestCommand } from './test-command';

export type Verdict = Pick<Run, 'command' | 'folder' | 'exitCode'>;

/** A time-out, a missing program or a signal: the tests were cut short, or never began. */
const isCutShort = (code: number): boolean => code < 0 || (code >= 124 && code <= 192);

/** What an exit code proves about the tests of a line that began in `cwd`. Tests outside the worktree prove nothing. */
export function verdictsOf(repo: Repo, tests: TestCommand[], cwd: string, exitCode: number): Verdict[] {
  return tests.flatMap(({ command, entered, provesPass, provesFailure }) => {
    const certain = exitCode === 0 ? provesPass : provesFailure && !isCutShort(exitCode);
    const place = folderAfter(cwd, entered);
    const folder = certain && place !== undefined && existsSync(place) ? toRepoPath(repo, place) : undefined;
    return folder === undefined ? [] : { command, folder, exitCode };
  });
}

/** Undefined where only the shell knew, as after `cd "$DIR"` or `cd -`. */
export const folderAfter = (cwd: string, entered: string[]): string | undefined =>
  entered.some((folder) => /^[-~]|[$*?\0]/.test(folder)) ? undefined : resolve(cwd, ...entered);
