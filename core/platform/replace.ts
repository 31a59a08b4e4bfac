import { chmodSync, lstatSync, renameSync } from 'node:fs';
import { hasCode } from './errors';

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
