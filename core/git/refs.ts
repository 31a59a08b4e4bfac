import { rmSync } from 'node:fs';
import { lstatIfExists } from '../platform/files';
import { mindingLocks, packedRefsLocks } from './abandoned-locks';
import type { Repo } from './repo';
import { git, GitError, type GitPlace } from './run';

/** Moves `ref` only if it is still at `from`. `undefined` stands for a ref that does not exist. */
export interface RefUpdate {
  ref: string;
  from: string | undefined;
  to: string | undefined;
}

/** Git holds a ref's lock for moments. One this old was left by a process that was killed. */
const ABANDONED_LOCK_MS = 2000;

/** The refs at or below these names, with the id of each. */
export async function listRefs(place: GitPlace, ...prefixes: string[]): Promise<Map<string, string>> {
  const output = await git(place, ['for-each-ref', '--format=%(refname) %(objectname)', ...prefixes]);
  return new Map(output ? output.split('\n').map((line) => line.split(' ') as [string, string]) : []);
}

/** Applies all the updates or none. Resolves to false when another writer moved one of the refs first. */
export async function updateRefs(repo: Repo, updates: RefUpdate[]): Promise<boolean> {
  const commands = updates.map(({ ref, from, to }) => {
    if (to === undefined) return `delete ${ref} ${from ?? ''}`.trim();
    return from === undefined ? `create ${ref} ${to}` : `update ${ref} ${to} ${from}`;
  });
  // Inside an explicit transaction, input that was cut short changes nothing.
  const input = ['start', ...commands, 'commit', ''].join('\n');
  const write = () => retryingPastOwnLocks(() => git(repo, ['update-ref', '--no-deref', '--stdin'], { input }));
  try {
    await (updates.some(({ to }) => to === undefined) ? mindingLocks(repo, packedRefsLocks(repo), write) : write());
    return true;
  } catch (error) {
    const lost = /but expected|reference already exists|unable to resolve reference/;
    if (error instanceof GitError && lost.test(error.stderr)) return false;
    throw error;
  }
}

/** Runs `write` again after removing a dead writer's lock on one of Cairn's own refs. Other locks are not ours to break. */
export async function retryingPastOwnLocks<T>(write: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await write();
    } catch (error) {
      const pattern = /Unable to create '(.*\/refs\/(?:points|point-files|checkpoints)\/.*\.lock)': File exists/;
      const lock = error instanceof GitError ? pattern.exec(error.stderr)?.[1] : undefined;
      if (lock === undefined) throw error;
      if (Date.now() - Number(lstatIfExists(lock)?.mtimeMs ?? Infinity) >= ABANDONED_LOCK_MS)
        rmSync(lock, { force: true });
    }
  }
}
