import { realpathSync } from 'node:fs';
import native, { basename, dirname, join } from 'node:path';
import { hasCode } from './errors';

/**
 * The way from `folder` down to `path`, with forward slashes: `''` for the folder itself, undefined outside it.
 * Only the text is compared. On Windows its case does not count, so the editor's `c:` is Git's `C:`.
 * On macOS an accent may be joined to its letter or apart.
 */
export function pathInside(
  folder: string,
  path: string,
  system = native,
  platform = process.platform,
): string | undefined {
  if (platform === 'darwin') {
    const joined = pathInside(folder.normalize(), path.normalize(), system, 'linux');
    return joined && system.resolve(path).split(system.sep).slice(-joined.split('/').length).join('/');
  }
  // Node hands back some of Windows' paths in the form `\\?\C:\…`, so both are put in that form.
  const way = system.relative(system.toNamespacedPath(folder), system.toNamespacedPath(path));
  const names = way.split(system.sep);
  return names[0] === '..' || system.isAbsolute(way) ? undefined : names.join('/');
}

export const isWithin = (folder: string, path: string): boolean => pathInside(folder, path) !== undefined;

/** Follows links as far as the path can be followed, since its end may be gone or closed to us. */
export function resolveLinks(path: string): string {
  if (isNetworkPath(path)) return path;
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG')) throw error;
    return dirname(path) === path ? path : join(resolveLinks(dirname(path)), basename(path));
  }
}

/** Merely looking at such a path makes Windows sign in to the host that it names. */
export const isNetworkPath = (path: string, platform = process.platform): boolean =>
  platform === 'win32' && /^[/\\]{2}(?!\?\\[a-z]:)/i.test(path);

/** Equal for two names that are one file where the file system ignores case and the composition of accents. */
export const foldName = (name: string): string => name.normalize().toLowerCase();
