import { join, posix } from 'node:path';
import { isSavepointPath } from '../checkpoints/scan';
import type { Repo } from '../git/repo';
import { git, splitRecords } from '../git/run';
import { lstatIfExists } from '../platform/files';

export interface LastChange {
  /** When a file of the project was last written. */
  file: number;
  /** When one of its folders last gained or lost an entry, which is all that a deletion leaves behind. */
  folder: number;
}

/** Looks at every file that Git does not ignore, since one that was put back as committed shows in no status. */
export async function lastChange(repo: Repo): Promise<LastChange> {
  const listed = await git(repo, ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  const folders = new Set(['.']);
  const last = { file: 0, folder: 0 };
  for (const path of splitRecords(listed)) {
    if (isSavepointPath(path)) continue;
    const stat = lstatIfExists(join(repo.root, path));
    // The change time too, since a copy or a move keeps an old modification time.
    if (stat && !stat.isDirectory()) last.file = Math.max(last.file, Number(stat.mtimeMs), Number(stat.ctimeMs));
    for (let folder = posix.dirname(path); !folders.has(folder); folder = posix.dirname(folder)) folders.add(folder);
  }
  const ownFolderMade = lstatIfExists(join(repo.root, '.savepoint'))?.birthtimeNs;
  for (const folder of folders) {
    const stat = lstatIfExists(join(repo.root, folder));
    if (stat && stat.mtimeNs !== ownFolderMade) last.folder = Math.max(last.folder, Number(stat.mtimeMs));
  }
  return last;
}
