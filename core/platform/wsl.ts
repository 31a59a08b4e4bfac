import { searchFolders } from './programs';

/** The name of the WSL distribution that this runs in, if it does. */
export const wslDistribution = (env = process.env, platform = process.platform): string | undefined =>
  (platform === 'linux' && env.WSL_DISTRO_NAME) || undefined;

/** Under WSL, the user's own folder on Windows. WSL adds Windows' PATH to its own, and that leads into `AppData`. */
export function windowsHomes(env = process.env, platform = process.platform): string[] {
  if (wslDistribution(env, platform) === undefined) return [];
  const folders = searchFolders(env.PATH ?? '', platform);
  return [...new Set(folders.flatMap((folder) => /^.+(?=\/AppData\/(?:Local|Roaming)\/)/i.exec(folder)?.[0] ?? []))];
}
