import { chmodSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hasCode } from '../../platform/errors';
import { lstatIfExists } from '../../platform/files';
import { hasEnded, processMark } from '../../platform/lock';

const PREFIX = 'cairn-bisect-';

/** Lends `action` an empty folder, after removing those that killed processes left. */
export async function withBisectFolder<T>(action: (folder: string) => Promise<T>): Promise<T> {
  const parent = realpathSync.native(tmpdir());
  for (const name of readdirSync(parent)) {
    if (!name.startsWith(PREFIX) || !hasEnded(name.slice(PREFIX.length))) continue;
    const owner = lstatIfExists(join(parent, name))?.uid;
    if (!process.getuid || Number(owner) === process.getuid()) discard(join(parent, name));
  }
  const folder = mkdtempSync(join(parent, `${PREFIX}${processMark()}-`));
  try {
    return await action(folder);
  } finally {
    discard(folder);
  }
}

/** A folder that something still writes in is left for a later bisect. */
function discard(folder: string): void {
  try {
    remove(folder);
  } catch (error) {
    if (!hasCode(error, 'ENOTEMPTY', 'EBUSY', 'EPERM', 'EACCES', 'ENOENT')) throw error;
  }
}

/** Removes a file or a folder, even one that a command made read-only. It follows no link. */
export function remove(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    makeWritable(path);
    rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  }
}

function makeWritable(path: string): void {
  if (!lstatIfExists(path)?.isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path)) makeWritable(join(path, name));
}
