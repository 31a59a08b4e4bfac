import { spawnSync } from 'node:child_process';
import { findProgram } from '../scripts/programs';

/** A command that runs the rest of its arguments where only loopback can be reached, if the system allows that. */
export function loopbackOnly(): string[] | undefined {
  const [unshare, ip] = [findProgram('unshare'), findProgram('ip', '/usr/sbin/ip', '/sbin/ip')];
  if (!unshare || !ip) return undefined;
  const user = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  const args = [...user, '--net', 'sh', '-c', '"$0" link set lo up && exec "$@"', ip];
  return spawnSync(unshare, [...args, 'true']).status === 0 ? [unshare, ...args] : undefined;
}
