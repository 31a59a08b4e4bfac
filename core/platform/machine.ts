import { spawnSync } from 'node:child_process';
import { hostname } from 'node:os';

let macBoot: string | undefined;

/** Tells this machine from others that share a folder with it. A Mac's host name changes with the network it is on. */
export function machineName(platform = process.platform): string {
  if (platform !== 'darwin') return hostname();
  if (macBoot === undefined) {
    const { status, stdout } = spawnSync('/usr/sbin/sysctl', ['-n', 'kern.bootsessionuuid'], { encoding: 'utf8' });
    // A sandbox may forbid the question.
    macBoot = status === 0 ? stdout.trim() : '';
  }
  return macBoot || hostname();
}
