import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../../core/platform/errors';
import { CLI } from '../../support/cli';
import { eventually } from '../../support/editor/eventually';
import type { TestRepo } from '../../support/repo';

export interface Invocation {
  args: string[];
  input?: string;
  env?: Record<string, string>;
}

/** A terminal or an agent ends the whole process group. The system, short of memory, ends Node alone. */
export interface Kill {
  afterMs: number;
  victim: 'group' | 'node';
}

/** Runs the CLI as the leader of a new process group, and resolves once the whole group has ended. */
export async function runInGroup(repo: TestRepo, { args, input, env }: Invocation, kill?: Kill) {
  const began = performance.now();
  const options = { cwd: repo.root, env: { ...process.env, ...env }, detached: true };
  const child = spawn(process.execPath, [CLI, ...args], options);
  child.stdin.on('error', () => undefined).end(input);
  const timer = kill && setTimeout(() => signal(kill.victim === 'group' ? -child.pid : child.pid), kill.afterMs);
  child.on('exit', () => clearTimeout(timer));
  const [[code], stdout, stderr] = await Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
  const ms = performance.now() - began;
  if (kill?.victim === 'node') await groupEnded(child.pid);
  else if (code === null) await sleep(20);
  return { code, stdout, stderr, ms };
}

const groupEnded = (leader: number) =>
  eventually(() => {
    if (signal(-leader, 0)) throw new Error('A process that Cairn started is still running.');
  });

function signal(pid: number, name: 'SIGKILL' | 0 = 'SIGKILL') {
  try {
    return process.kill(pid, name);
  } catch (error) {
    if (hasCode(error, 'ESRCH')) return false;
    throw error;
  }
}
