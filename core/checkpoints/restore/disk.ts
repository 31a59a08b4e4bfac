import { accessSync, constants, readdirSync, type BigIntStats } from 'node:fs';
import { join } from 'node:path';
import { objectId } from '../../git/objects';
import { spelledAsGit, type Repo } from '../../git/repo';
import { hasCode, isMissing, isReadOnly } from '../../platform/errors';
import { lstatIfExists } from '../../platform/files';
import type { SkipReason } from '../model';
import { foldersAbove } from '../paths';
import { modeOf, readRaw, type RawFile } from '../snapshot';

/** What is at a path of the worktree, seen without following any link. */
export type Found =
  | { type: 'absent'; /** A file or link that stands where the path needs a folder. */ behind?: string }
  | { type: 'folder' }
  | { type: 'file'; file: RawFile; stat: BigIntStats }
  | { type: 'unsavable'; reason: SkipReason };

/** Returns a function that looks at paths, and remembers the folders on the way. */
export function diskReader(repo: Repo): (path: string, sizeLimit: number) => Found {
  const folders = new Map<string, Found | undefined>();
  const obstacle = (folder: string): Found | undefined => {
    const stat = lstatIfExists(join(repo.root, folder));
    if (!stat?.isDirectory()) return { type: 'absent', behind: stat && folder };
    return lstatIfExists(join(repo.root, folder, '.git')) && { type: 'unsavable', reason: 'nested-repository' };
  };
  return (path, sizeLimit) => {
    try {
      for (const folder of foldersAbove(path)) {
        if (!folders.has(folder)) folders.set(folder, obstacle(folder));
        const found = folders.get(folder);
        if (found) return found;
      }
      const stat = lstatIfExists(join(repo.root, path));
      if (!stat)
        return path.includes('\ufffd') ? { type: 'unsavable', reason: 'unsupported-name' } : { type: 'absent' };
      if (stat.isDirectory()) return obstacle(path) ?? { type: 'folder' };
      if (!stat.isFile() && !stat.isSymbolicLink()) return { type: 'unsavable', reason: 'special-file' };
      if (stat.size > sizeLimit) return { type: 'unsavable', reason: 'too-large' };
      const content = readRaw(repo, path);
      const file = { path, mode: modeOf(repo, stat), id: objectId(repo, 'blob', content), size: content.length };
      return { type: 'file', file, stat };
    } catch (error) {
      if (hasCode(error, 'EACCES', 'EPERM', 'EBUSY')) return { type: 'unsavable', reason: 'unreadable' };
      throw error;
    }
  };
}

/** False for a link that loops, or leads into a closed folder. One that leads nowhere can be followed to its end. */
export function canFollow(repo: Repo, link: string): boolean {
  try {
    accessSync(`${join(repo.root, link)}/.`);
    return true;
  } catch (error) {
    if (hasCode(error, 'ELOOP', 'EACCES', 'EPERM')) return false;
    if (isMissing(error)) return true;
    throw error;
  }
}

/** Whether a file can be put at a path or taken from it, which is up to the nearest folder that exists. */
export function canReplace(repo: Repo, path: string): boolean {
  let nearest = repo.root;
  try {
    for (const folder of foldersAbove(path)) {
      if (!lstatIfExists(join(repo.root, folder))?.isDirectory()) break;
      nearest = join(repo.root, folder);
    }
    accessSync(nearest, constants.W_OK);
    return true;
  } catch (error) {
    if (isReadOnly(error)) return false;
    throw error;
  }
}

/** Whether nothing but folders would be left in a folder once `deleted` are gone. */
export function emptiesOut(repo: Repo, folder: string, deleted: Set<string>): boolean {
  return readdirSync(join(repo.root, folder), { withFileTypes: true }).every((entry) => {
    const path = `${folder}/${spelledAsGit(repo, entry.name)}`;
    return entry.isDirectory() ? emptiesOut(repo, path, deleted) : deleted.has(path);
  });
}
