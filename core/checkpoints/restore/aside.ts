import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { statePath, type Repo } from '../../git/repo';
import { shortHash } from '../../platform/hash';

/**
 * Lends `action` an empty folder on the worktree's file system, from which one rename puts a file in its place.
 * Clears what a killed restore left there. The caller holds the lock.
 */
export async function withAsideFolder<T>(repo: Repo, action: (folder: string) => Promise<T>): Promise<T> {
  const apart = statSync(repo.gitDir).dev !== statSync(repo.root).dev;
  const mark = shortHash(repo.gitDir, 12);
  const folder = apart ? join(repo.root, `.cairn-restore-${mark}`) : statePath(repo, 'restore');
  const files = join(folder, 'files');
  const clear = () => {
    // The ignore rule goes last, so that a kill never leaves files in Git's sight.
    for (const path of [files, folder]) rmSync(path, { recursive: true, force: true });
  };
  clear();
  try {
    mkdirSync(files, { recursive: true, mode: 0o700 });
    if (apart) writeFileSync(join(folder, '.gitignore'), '*\n');
    return await action(files);
  } finally {
    clear();
  }
}
