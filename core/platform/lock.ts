import { readdirSync, readFileSync, readlinkSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CairnError, hasCode, isMissing, isReadOnly, readOnly } from './errors';
import { isInUse, lstatIfExists, makeFolder, uniqueName, whenFree } from './files';
import { shortHash } from './hash';
import { machineName } from './machine';

const WAIT_MS = 60_000;
/** How long a lock counts as held when there is no way to see whether its owner still runs. */
const UNSEEN_OWNER_MS = 10 * 60_000;

/**
 * Runs `action` while no other process or thread holds the lock at `path`.
 *
 * The lock is a folder with one file, named for its owner. It appears whole, by a rename, and a dead owner's is broken
 * by deleting that very file, so two waiters can never both think that they broke it.
 */
export async function withLock<T>(path: string, action: () => Promise<T>, waitMs = WAIT_MS): Promise<T> {
  const owner = [uniqueName(), startTime(process.pid) ?? '', processTable()].join('~');
  // Not by the date, which can be set back, nor by `performance`, which takes Node a while to load.
  const deadline = process.uptime() + waitMs / 1000;
  while (!tryAcquire(path, owner)) {
    const holder = livingOwner(path);
    if (process.uptime() > deadline) {
      const who = holder ? `Another Cairn process (${parseInt(holder)})` : 'Another Cairn process';
      throw new CairnError('locked', `${who} is still working here.`, {
        hint: `Wait for it to end, then try again. If none is running, delete ${path}.`,
      });
    }
    await sleep(5 + Math.random() * 20);
  }
  try {
    return await action();
  } finally {
    release(path, owner);
  }
}

function tryAcquire(path: string, owner: string): boolean {
  const prepared = `${path}.${uniqueName()}`;
  try {
    makeFolder(prepared);
    writeFileSync(join(prepared, owner), '');
  } catch (error) {
    throw error instanceof Error && isReadOnly(error) ? readOnly(error) : error;
  }
  try {
    renameSync(prepared, path);
    return true;
  } catch (error) {
    whenFree(() => rmSync(prepared, { recursive: true }));
    // Windows says EPERM of any folder in the way, even an empty one.
    if (hasCode(error, 'ENOTEMPTY', 'EEXIST', 'EPERM')) return false;
    throw error;
  }
}

function release(path: string, owner?: string): void {
  if (owner !== undefined) whenFree(() => rmSync(join(path, owner), { force: true }));
  try {
    rmdirSync(path);
  } catch (error) {
    // The next owner is in already, or a waiter is looking and will clear the empty folder.
    if (!hasCode(error, 'ENOENT', 'ENOTEMPTY', 'EEXIST') && !isInUse(error)) throw error;
  }
}

/** Who holds the lock. Breaks it if nobody alive does. */
function livingOwner(path: string): string | undefined {
  try {
    const [owner] = readdirSync(path);
    if (owner !== undefined && isAlive(join(path, owner), owner)) return owner;
    release(path, owner);
  } catch (error) {
    if (!isMissing(error) && !isInUse(error)) throw error;
  }
  return undefined;
}

function isAlive(file: string, owner: string): boolean {
  const pid = parseInt(owner);
  const [, started, table] = owner.split('~');
  if (table === processTable()) {
    if (started) return startTime(pid) === started;
    if (isGone(pid)) return false;
  }
  return Math.abs(Date.now() - Number(lstatIfExists(file)?.mtimeMs ?? 0)) < UNSEEN_OWNER_MS;
}

/** Names this process, for what it may leave behind. */
export const processMark = (): string =>
  [process.pid, startTime(process.pid) ?? '', shortHash(processTable(), 6)].join('-');

/** Whether the process of that mark is known to have ended. */
export function hasEnded(mark: string): boolean {
  const [pid, started, table] = mark.split('-');
  if (table !== shortHash(processTable(), 6)) return false;
  return started ? startTime(Number(pid)) !== started : isGone(Number(pid));
}

function isGone(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return hasCode(error, 'ESRCH');
  }
}

/** Names the set of processes whose ids mean the same as ours: a container or sandbox has its own. */
function processTable(): string {
  const namespace = process.platform === 'linux' ? readlinkSync('/proc/self/ns/pid') : '';
  return `${machineName()}${namespace}`.replace(/\W/g, '');
}

/** On Linux, tells a running process from a zombie and from a later one with the same id. */
function startTime(pid: number): string | undefined {
  if (process.platform !== 'linux') return undefined;
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ESRCH')) return undefined;
    throw error;
  }
}
