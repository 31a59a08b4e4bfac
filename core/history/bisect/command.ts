import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Repo } from '../../git/repo';
import { userEnvironment } from '../../git/run';
import { hasCode } from '../../platform/errors';
import { endProcessTree } from '../../platform/programs';
import { exitCode, startProgram } from '../../platform/start';
import { hasProcessGroups, thisSystem } from '../../platform/system';
import { escapePattern } from '../../platform/text';

/** How long a command has to end by itself once it is asked to, and its output to arrive once it has. */
const GRACE_MS = 2000;

/** Runs a command in the user's folder of the copy at `root`, and gives its exit code. What it started ends with it. */
export async function runInCopy(
  repo: Repo,
  root: string,
  words: string[],
  onOutput?: (text: string) => void,
): Promise<number> {
  repo.signal?.throwIfAborted();
  const original = new RegExp(`(?<![\\w./\\\\-])${escapePattern(repo.root)}(?![^/\\\\:;\\s'"])`, 'g');
  const moved = (text: string) => text.replace(original, () => root);
  const cwd = join(root, relative(repo.root, repo.cwd));
  const env = Object.fromEntries(Object.entries(userEnvironment()).map(([name, value = '']) => [name, moved(value)]));
  const hasGroups = hasProcessGroups(thisSystem());
  const child = startProgram(words.map(moved), {
    cwd,
    env: { ...env, PWD: cwd },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: hasGroups,
    windowsHide: true,
  });
  const pipes = [child.stdout, child.stderr];
  for (const pipe of pipes) pipe?.setEncoding('utf8').on('data', (text: string) => onOutput?.(text));
  const closed = new Promise((resolve) => child.on('close', resolve));

  const end = (signal: NodeJS.Signals) => {
    if (child.pid === undefined) return;
    try {
      if (hasGroups) process.kill(-child.pid, signal);
      else if (child.exitCode === null) endProcessTree(child.pid);
    } catch (error) {
      if (!hasCode(error, 'ESRCH', 'EPERM')) throw error;
    }
  };
  let timer: NodeJS.Timeout | undefined;
  const cancel = () => {
    end('SIGTERM');
    timer = setTimeout(end, GRACE_MS, 'SIGKILL');
  };
  repo.signal?.addEventListener('abort', cancel);
  try {
    return await exitCode(child, 'exit', words[0]);
  } finally {
    repo.signal?.removeEventListener('abort', cancel);
    clearTimeout(timer);
    end('SIGKILL');
    await Promise.race([closed, sleep(GRACE_MS, undefined, { ref: false })]);
    for (const pipe of pipes) pipe?.destroy();
  }
}
