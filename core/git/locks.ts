import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CairnError } from '../platform/errors';
import { lstatIfExists, modifiedAt } from '../platform/files';
import type { Repo } from './repo';
import { GitError, REF_LOCK_WAIT_MS } from './run';

/** No command of the user's needs these for longer than it takes to pack refs. */
const OWN_REF = /[\\/]refs[\\/](points|point-files|checkpoints)[\\/]/;
const TRIES = 3;
const STALE_MS = 60_000;

const reftableLocks = ({ commonDir, gitDir }: Repo) =>
  [commonDir, gitDir].map((folder) => join(folder, 'reftable', 'tables.list.lock'));

/** Git's locks do not name their owner, so only the user can tell one that a killed Git left from one that is in use. */
export const heldLock = (lock: string, cause?: unknown): CairnError =>
  new CairnError('git-locked', `Another Git process holds ${lock}, or was killed and left it.`, {
    hint: 'Wait for it to end. If none is running, delete that file.',
    cause,
  });

/** The lock that was in Git's way, by what Git said. */
export function lockInTheWay(repo: Repo, stderr: string): string | undefined {
  const named = /[Uu]nable to create (?:file )?'?(.*?(?:\.lock|packed-refs\.new))'?: File exists/.exec(stderr)?.[1];
  const config = /could not lock config file (.*): File exists/.exec(stderr)?.[1];
  if (named ?? config) return resolve(repo.root, named ?? `${config}.lock`);
  return stderr.includes('cannot lock references') ? reftableLocks(repo).find(lstatIfExists) : undefined;
}

/** A lock without which Git deletes no ref, if it is there. */
export const lockOnAllRefs = (repo: Repo): string | undefined =>
  [join(repo.commonDir, 'packed-refs.lock'), ...reftableLocks(repo)].find(lstatIfExists);

/** The same as a problem, unless it is new enough to be in use. It holds up pruning, which says nothing. */
export function staleLock(repo: Repo): CairnError[] {
  const lock = lockOnAllRefs(repo);
  const made = lock === undefined ? undefined : modifiedAt(lock);
  return lock && made !== undefined && Math.abs(Date.now() - made) > STALE_MS ? [heldLock(lock)] : [];
}

/** Runs `write` again past a killed writer's lock on one of Cairn's own refs. Any other lock is named, and stays. */
export async function mindingLocks<T>(repo: Repo, write: () => Promise<T>): Promise<T> {
  const met = new Map<string, (bigint | undefined)[]>();
  for (;;) {
    try {
      return await write();
    } catch (error) {
      const lock = error instanceof GitError ? lockInTheWay(repo, error.stderr) : undefined;
      if (lock === undefined) throw error;
      const before = met.get(lock) ?? [];
      if (!OWN_REF.test(lock.replace(repo.commonDir, '')) || before.length === TRIES) throw heldLock(lock, error);
      const stat = lstatIfExists(lock);
      // Where its date is in the future, a second wait of Git's shows that it is still the same lock.
      const outwaited = before.includes(stat?.mtimeNs) || Date.now() - Number(stat?.mtimeMs) >= REF_LOCK_WAIT_MS;
      if (stat && outwaited) rmSync(lock, { force: true });
      met.set(lock, [...before, stat?.mtimeNs]);
    }
  }
}
