import { spawnSync } from 'node:child_process';
import { accessSync, constants, readdirSync, readFileSync, statSync } from 'node:fs';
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

/**
 * Ends a process with all that it started. Git does not pass a signal on to its ssh or to a hook.
 * A process group of their own would do this too, but would cut ssh off from the terminal at which it asks for a password.
 */
export function endProcessTree(root: number): void {
  if (process.platform === 'win32') {
    const taskkill = join(process.env['SystemRoot'] ?? 'C:\\Windows', 'System32', 'taskkill.exe');
    spawnSync(taskkill, ['/pid', `${root}`, '/t', '/f'], { windowsHide: true });
    return;
  }
  const processes = process.platform === 'linux' ? fromProc() : fromPs();
  const tree = new Set([root]);
  for (const member of tree) for (const { pid, parent } of processes) if (parent === member) tree.add(pid);
  for (const pid of tree) {
    try {
      process.kill(pid, 'SIGTERM');
    } catch (error) {
      // It has ended meanwhile, or runs as another user.
      if (!hasCode(error, 'ESRCH', 'EPERM')) throw error;
    }
  }
}

interface Process {
  pid: number;
  parent: number;
}

/** A container may have no `ps`. */
function fromProc(): Process[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
        return { pid: Number(pid), parent: Number(stat.slice(stat.lastIndexOf(')') + 2).split(' ')[1]) };
      } catch (error) {
        if (hasCode(error, 'ENOENT', 'ESRCH', 'EACCES', 'EPERM')) return [];
        throw error;
      }
    });
}

function fromPs(): Process[] {
  const { error, stdout } = spawnSync('/bin/ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { encoding: 'utf8' });
  // A sandbox may forbid `ps`. Git itself is still ended.
  if (error) return [];
  return Array.from(stdout.matchAll(/(\d+) +(\d+)/g), ([, pid, parent]) => ({
    pid: Number(pid),
    parent: Number(parent),
  }));
}
