import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../platform/errors';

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
