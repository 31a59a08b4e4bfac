import { CairnError } from '../platform/errors';
import { findPrograms, searchFolders } from '../platform/programs';

let found: string | undefined;

/** Given a bare name, Windows looks in the current folder first, and would run a `git.exe` that came with a clone. */
export function gitProgram(): string {
  if (process.platform !== 'win32') return 'git';
  found ??= findPrograms('git', searchFolders(), ['.exe'])[0];
  if (found === undefined) throw noGit();
  return found;
}

export const noGit = (cause?: Error): CairnError =>
  new CairnError('no-git', 'Git was not found.', { hint: 'Install Git 2.30 or newer and put it on the PATH.', cause });
