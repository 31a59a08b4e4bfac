import { rmSync, writeFileSync } from 'node:fs';
import { readdir, readFile, utimes } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isReadOnly, readOnly } from '../platform/errors';
import { ifExists, makeFolder, modifiedAt, uniqueName } from '../platform/files';
import { sharedPath, type Repo } from './repo';

const PULSE_MS = 500;
/** How long after its last pulse a process may still have been running. */
const GRACE_MS = 2000;
/** A note this old is a dead process's, and any lock of its time has been held for longer than Git waits. */
const SILENT_MS = 5000;

const notesPath = (repo: Repo) => sharedPath(repo, 'git-locks');

/** What Git holds while it deletes any ref. Left behind, it stops `git gc` and `git branch -d` too. */
export const packedRefsLocks = (repo: Repo): string[] =>
  ['packed-refs.new', 'packed-refs.lock'].map((name) => join(repo.commonDir, name));

/**
 * Runs an action in which Git takes `locks`, which the user's own commands need too.
 *
 * Git's locks do not name their owner, and a killed Git leaves them for ever. So a note lists them, and its time is
 * kept current. After a kill it shows when the action ran, and only a lock made in that time is taken for ours.
 */
export async function mindingLocks<T>(repo: Repo, locks: string[], action: () => Promise<T>): Promise<T> {
  await clearAbandonedLocks(repo);
  const note = join(notesPath(repo), uniqueName());
  try {
    makeFolder(notesPath(repo));
    // Some file systems keep whole seconds.
    const began = Math.floor(Date.now() / 1000 - 0.1) * 1000;
    writeFileSync(note, [began, ...locks.map((lock) => relative(repo.commonDir, lock))].join('\n'));
  } catch (error) {
    throw error instanceof Error && isReadOnly(error) ? readOnly(error) : error;
  }
  // A missed pulse only narrows the time in which a lock counts as ours.
  const pulse = setInterval(() => void utimes(note, new Date(), new Date()).catch(() => undefined), PULSE_MS);
  try {
    return await action();
  } finally {
    clearInterval(pulse);
    rmSync(note, { force: true });
  }
}

/** Removes the locks that a killed {@link mindingLocks} left. Where there are none, it does not wait. */
export async function clearAbandonedLocks(repo: Repo): Promise<void> {
  const deadline = Date.now() + SILENT_MS + PULSE_MS;
  for (const name of (await ifExists(readdir(notesPath(repo)))) ?? []) {
    const note = join(notesPath(repo), name);
    const [began, ...names] = ((await ifExists(readFile(note, 'utf8'))) ?? '').split('\n');
    const locks = names.map((lock) => join(repo.commonDir, lock));
    for (let last = modifiedAt(note); last !== undefined && Date.now() < deadline; last = modifiedAt(note)) {
      const left = madeBetween(locks, Number(began), last + GRACE_MS);
      if (Date.now() - last >= SILENT_MS) remove([...left, note]);
      else if (left.length > 0) await sleep(50);
      else break;
    }
  }
}

function madeBetween(files: string[], from: number, to: number): string[] {
  return files.filter((file) => {
    const made = modifiedAt(file);
    return made !== undefined && made >= from && made <= to;
  });
}

function remove(files: string[]): void {
  try {
    for (const file of files) rmSync(file, { force: true });
  } catch (error) {
    throw error instanceof Error && isReadOnly(error) ? readOnly(error) : error;
  }
}
