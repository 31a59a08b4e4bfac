import { readdir } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { ifExists, lstatIfExists } from '../platform/files';
import { pathInside, resolveLinks } from '../platform/paths';

/** The paths in a folder, sorted. There are none if it is missing or is a file. */
export async function listFolder(folder: string): Promise<string[]> {
  return ((await ifExists(readdir(folder))) ?? []).sort().map((name) => join(folder, name));
}

/** Whether a folder that an agent recorded lies in this worktree, and not in another one nested in it. */
export function isInWorktree(root: string, folder: string): boolean {
  if (!isAbsolute(folder) || folder.includes('\0')) return false;
  const top = resolveLinks(root);
  const below = pathInside(top, resolveLinks(folder));
  if (below === undefined) return false;
  const names = below === '' ? [] : below.split('/');
  return !names.some((_, depth) => lstatIfExists(join(top, ...names.slice(0, depth + 1), '.git')));
}
