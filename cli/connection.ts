import type { Connection } from '../core/git/remotes';

/** For a command that talks to a remote. A signal sent to Cairn alone, as by a script or an agent, ends Git and ssh too. */
export function remoteConnection(): Connection {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(name, () => {
      controller.abort();
      // With this listener gone, the signal does what it would have done. Windows cannot send a SIGHUP.
      process.kill(process.pid, process.platform === 'win32' ? 'SIGTERM' : name);
    });
  }
  return { terminal: process.stdin.isTTY, signal: controller.signal };
}
