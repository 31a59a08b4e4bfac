import { chmodSync, lstatSync, mkdirSync, renameSync, rmSync, type BigIntStats } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { hasCode, isMissing } from './errors';

/** A name that no other process or thread picks. It need not be unguessable. */
export function uniqueName(): string {
  return `${process.pid}-${Math.random().toString(36).slice(2)}`;
}

/** Resolves to `undefined` where the file or folder that `operation` needs is not there. */
export async function ifExists<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

export function lstatIfExists(path: string): BigIntStats | undefined {
  try {
    return lstatSync(path, { bigint: true, throwIfNoEntry: false });
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** In milliseconds, or `undefined` where there is no such file. */
export function modifiedAt(path: string): number | undefined {
  const stat = lstatIfExists(path);
  return stat && Number(stat.mtimeMs);
}

/** Makes a folder and those above it. Node's own recursion reports a read-only file system as a missing folder. */
export function makeFolder(path: string): void {
  try {
    mkdirSync(path, { recursive: true });
  } catch (error) {
    if (!hasCode(error, 'ENOENT') || dirname(path) === path) throw error;
    makeFolder(dirname(path));
    mkdirSync(path);
  }
}

/** A reader sees the old content or the new, whenever the writer dies. Creates the folder. */
export async function writeAtomic(path: string, content: string | Uint8Array, mode?: number): Promise<void> {
  makeFolder(dirname(path));
  const temporary = join(dirname(path), `.${basename(path)}.${uniqueName()}.tmp`);
  try {
    const file = await open(temporary, 'wx');
    try {
      await file.writeFile(content);
      if (mode !== undefined) await file.chmod(mode);
      await file.datasync();
    } finally {
      await file.close();
    }
    replaceFile(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}

/** Long enough for a virus scanner, an indexer or another Cairn to finish reading a file. */
const PAUSES_MS = [10, 20, 40, 80, 160, 320, 640];

/** Whether this is how Windows refuses to move or remove something that another process has open. */
export const isInUse = (error: unknown, platform = process.platform): boolean =>
  platform === 'win32' && hasCode(error, 'EPERM', 'EACCES', 'EBUSY');

/** Moves a file onto `target` in one step. Windows alone refuses that while the target is open or marked read-only. */
export function replaceFile(file: string, target: string, platform = process.platform): void {
  const old = platform === 'win32' ? lstatSync(target, { throwIfNoEntry: false }) : undefined;
  const readOnly = old?.isFile() && !(old.mode & 0o200) ? old : undefined;
  if (readOnly) chmodSync(target, readOnly.mode | 0o200);
  try {
    whenFree(() => renameSync(file, target), platform);
  } catch (error) {
    if (readOnly) chmodSync(target, readOnly.mode);
    throw error;
  }
}

/** Deletes a file if it is there. */
export const removeFile = (path: string): void => whenFree(() => rmSync(path, { force: true }));

/** Deletes a folder with all that is in it, or a file, if it is there. */
export const removeTree = (path: string): void => whenFree(() => rmSync(path, { recursive: true, force: true }));

/** Tries `change` again for a moment while Windows says that its file is in use. */
export function whenFree<T>(change: () => T, platform = process.platform): T {
  for (const pause of PAUSES_MS) {
    try {
      return change();
    } catch (error) {
      if (!isInUse(error, platform)) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  return change();
}
