import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import { CairnError, isMissing, toCairnError } from '../../platform/errors';

/** For a Savepoint, a detail file and input JSON. */
export const MAX_FILE_BYTES = 2 * 1024 * 1024;

/** Reads a regular UTF-8 file within the limit, less its byte order mark. */
export async function readLimitedText(path: string): Promise<string> {
  const refuse = (cause: unknown): never => {
    throw isMissing(cause)
      ? new CairnError('file-missing', `${path} does not exist.`, { hint: 'Check the path.', cause })
      : new CairnError('file-unreadable', `${path} cannot be read: ${toCairnError(cause).message}`, {
          hint: 'Check the path and its permissions.',
          cause,
        });
  };
  const stats = await stat(path).catch(refuse);
  if (!stats.isFile()) {
    throw new CairnError('file-unreadable', `${path} is not a regular file.`, { hint: 'Name the file itself.' });
  }
  if (stats.size > MAX_FILE_BYTES) {
    throw new CairnError('file-too-large', `${path} is larger than the limit of 2 MB.`, {
      hint: 'Shorten it, and point to long logs by their path.',
    });
  }
  const bytes = await readFile(path).catch(refuse);
  if (!isUtf8(bytes))
    throw new CairnError('file-unreadable', `${path} is not UTF-8 text.`, { hint: 'Save it as UTF-8.' });
  return new TextDecoder().decode(bytes);
}
