import { basename, dirname, join } from 'node:path';
import { CairnError } from '../../platform/errors';
import type { SavepointDocument } from '../format/document';
import { SAVEPOINT_FILE, SAVEPOINT_FOLDER } from '../format/fields';
import { readSavepoint } from '../inspect';

const inSavepointFolder = (file: string): boolean => basename(dirname(file)) === SAVEPOINT_FOLDER;

/** Other projects have a `SAVEPOINT.md` too, such as the manual of the SQL statement. */
export const isSavepoint = (file: string, document: SavepointDocument): boolean =>
  basename(file) === SAVEPOINT_FILE && (document.marker !== undefined || inSavepointFolder(file));

/** Where the Savepoint would be if this were one of its detail files. */
function savepointBeside(file: string): string | undefined {
  if (basename(dirname(file)) !== 'details' || !file.endsWith('.md')) return undefined;
  return join(dirname(dirname(file)), SAVEPOINT_FILE);
}

/** Judges by the path alone, for when the disk may not be read. */
export function looksLikeDetail(file: string): boolean {
  const savepoint = savepointBeside(file);
  return savepoint !== undefined && inSavepointFolder(savepoint);
}

export async function isDetailOnDisk(file: string): Promise<boolean> {
  const savepoint = savepointBeside(file);
  if (savepoint === undefined) return false;
  try {
    return isSavepoint(savepoint, await readSavepoint(savepoint));
  } catch (error) {
    if (error instanceof CairnError) return false;
    throw error;
  }
}
