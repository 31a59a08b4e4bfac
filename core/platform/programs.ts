import { accessSync, constants, statSync } from 'node:fs';
import { join, posix, win32 } from 'node:path';
import { hasCode } from './errors';

/** The PATH. Windows calls it `Path`, and in a worker thread the case of a variable's name counts. */
export function searchPath(env = process.env, platform = process.platform): string {
  const name = platform === 'win32' ? Object.keys(env).find((key) => key.toUpperCase() === 'PATH') : undefined;
  return env[name ?? 'PATH'] ?? '';
}

/** The folders of a PATH, less those that lead to the current folder, whose programs may have come with a clone. */
export function searchFolders(path = searchPath(), platform = process.platform): string[] {
  if (platform !== 'win32') return path.split(':').filter((folder) => posix.isAbsolute(folder));
  return path
    .replaceAll('"', '')
    .split(';')
    .filter((folder) => win32.isAbsolute(folder));
}

/** The programs of this name in these folders, in order. On Windows, a program's file has one of `endings`. */
export function findPrograms(name: string, folders = searchFolders(), endings = ['.exe', '.cmd', '.bat', '.ps1']) {
  const names = process.platform === 'win32' ? endings.map((ending) => name + ending) : [name];
  return folders.flatMap((folder) => names.map((each) => join(folder, each))).filter(isProgram);
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch (error) {
    // A shell passes over these too. UNKNOWN is a network drive that is not connected.
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG', 'UNKNOWN')) return false;
    throw error;
  }
}
