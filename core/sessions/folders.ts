import { readdir, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { hasCode } from '../platform/errors';
import { ifExists, lstatIfExists } from '../platform/files';

/** The paths in a folder, sorted. There are none if it is missing or is a file. */
export async function listFolder(folder: string): Promise<string[]> {
  return ((await ifExists(readdir(folder))) ?? []).sort().map((name) => join(folder, name));
}

/** Whether a folder that an agent recorded lies in this worktree, and not in another one nested in it. */
export async function isInWorktree(root: string, folder: string): Promise<boolean> {
  if (!isAbsolute(folder) || folder.includes('\0')) return false;
  const top = await resolveLinks(root);
  const below = relative(top, await resolveLinks(folder));
  if (below === '') return true;
  const names = below.split(sep);
  if (isAbsolute(below) || names[0] === '..') return false;
  return !names.some((_, depth) => lstatIfExists(join(top, ...names.slice(0, depth + 1), '.git')));
}

/** The folder may be gone by now, so links are followed as far as the path can be. */
async function resolveLinks(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG')) throw error;
    return dirname(path) === path ? path : join(await resolveLinks(dirname(path)), basename(path));
  }
}
