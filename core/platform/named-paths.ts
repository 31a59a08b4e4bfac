import { posix, win32 } from 'node:path';
import { pathInside, resolveLinks } from './paths';

// Paths as agents and their shells name them. A transcript may have been written on another system than it is read on,
// so the folder that its agent worked in decides whose rules hold.

/** With a drive, or on a share. */
const isWindowsPath = (path: string) => /^(?:[a-z]:[\\/]|\\\\)/i.test(path);

const isOnWindows = (folder: string, platform: string) => platform === 'win32' || isWindowsPath(folder);

/** A path that only Windows could open, seen from elsewhere. Node would take it for a relative one. */
export const isForeignPath = (path: string, platform = process.platform): boolean =>
  platform !== 'win32' && isWindowsPath(path);

/** Git Bash, Cygwin, WSL, URLs and Windows' own long form each have a way to name a drive. */
const withDrive = (path: string) =>
  path
    .replace(/^\\\\\?\\UNC\\/i, '\\\\')
    .replace(/^(?:\\\\\?\\|\/)(?=[a-z]:)/i, '')
    .replace(/^(?:\/cygdrive|\/mnt)?\/([a-z])(?:\/|$)/i, (_, drive: string) => `${drive.toUpperCase()}:\\`);

/** Where these steps lead from `folder`. */
export function resolveNamed(folder: string, steps: string[], platform = process.platform): string {
  return isOnWindows(folder, platform)
    ? win32.resolve(...[folder, ...steps].map(withDrive))
    : posix.resolve(folder, ...steps);
}

/** As `pathInside`, for a folder that an agent recorded and a path that `resolveNamed` gave. */
export function namedInside(folder: string, path: string, platform = process.platform): string | undefined {
  if (isForeignPath(folder, platform) !== isForeignPath(path, platform)) return undefined;
  return pathInside(resolveNamed(folder, [], platform), path, isOnWindows(folder, platform) ? win32 : posix, platform);
}

/** The ways in which an agent may have spelled a folder, for those that file their Sessions under its name or hash. */
export function spellingsOf(folder: string, platform = process.platform): string[] {
  const others = (path: string) => {
    if (platform === 'win32')
      return [path.charAt(0).toUpperCase(), path.charAt(0).toLowerCase()].map((drive) => drive + path.slice(1));
    if (platform !== 'darwin') return [];
    // `/tmp` and `/var` are links into `/private`, and a name is the same with its accents joined or apart.
    const linked = path.replace(/^\/private(?=\/(?:tmp|var)\/)/, '');
    return [path, linked].flatMap((each) => [each, each.normalize('NFC'), each.normalize('NFD')]);
  };
  return [...new Set([folder, resolveLinks(folder)].flatMap((path) => [path, ...others(path)]))];
}
