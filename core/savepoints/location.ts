import { existsSync } from 'node:fs';
import { dirname, join, posix, resolve, sep } from 'node:path';
import { isSavepointPath } from '../checkpoints/scan';
import { repoAt, toRepoPath, type Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { lstatIfExists, makeFolder, writeAtomic } from '../platform/files';
import { SAVEPOINT_FILE, SAVEPOINT_FOLDER } from './format/fields';

/** The one detail file that Cairn writes. Its name keeps it clear of those that people write. */
export const CHANGES_DETAIL = 'details/cairn-changes.md';

export const defaultSavepointPath = (repo: Pick<Repo, 'root'>): string =>
  join(repo.root, SAVEPOINT_FOLDER, SAVEPOINT_FILE);

/** The nearest `.savepoint` folder above a file, if it lies in one. */
export function savepointFolderOf(file: string): string | undefined {
  const parts = dirname(file).split(sep);
  const at = parts.lastIndexOf(SAVEPOINT_FOLDER);
  return at < 0 ? undefined : parts.slice(0, at + 1).join(sep);
}

/** A cloned repository could otherwise aim Cairn's writes at any folder. */
export function refuseLink(folder: string | undefined): void {
  if (folder === undefined || !lstatIfExists(folder)?.isSymbolicLink()) return;
  throw new CairnError('savepoint-folder-link', `${folder} is a symbolic link, and Cairn does not write through it.`, {
    hint: 'Replace it with a folder.',
    next: { action: 'choose-output' },
  });
}

/** Makes the folder for a file. A `.savepoint` folder ignores itself, so that saving never dirties the repository. */
export async function prepareFolder(file: string): Promise<void> {
  const folder = savepointFolderOf(file);
  refuseLink(folder);
  makeFolder(dirname(file));
  const ignore = folder && join(folder, '.gitignore');
  if (ignore && !lstatIfExists(ignore)) await writeAtomic(ignore, '*\n');
}

/** What a save to `file` writes among the files that a fingerprint covers. Nothing, under `.savepoint/`. */
export function ownPaths(repo: Repo, file: string): string[] {
  const path = toRepoPath(repo, file);
  if (path === undefined || isSavepointPath(path)) return [];
  return [path, posix.join(posix.dirname(path), CHANGES_DETAIL)];
}

/** A file to inspect may be followed by a place in it or a remark: `cart.js:12`, `cart.js - the rounding`. */
export const withoutRemark = (path: string): string => path.replace(/(?::\d|#L\d| [-–—] ).*/s, '');

export function isPresent(folder: string, path: string): boolean {
  // Merely looking at a network path makes Windows sign in to that host.
  if (path.includes('\0') || path.length > 4000 || /^[/\\]{2}/.test(path)) return false;
  return [path, withoutRemark(path)].some((name) => existsSync(resolve(folder, name)));
}

/** The worktree's root, where `.savepoint/` belongs. Outside a repository, the folder itself. */
export async function homeOf(folder: string): Promise<string> {
  return (await repoAt(folder))?.root ?? folder;
}
