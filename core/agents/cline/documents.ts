import { readFile, stat } from 'node:fs/promises';
import { CairnError } from '../../platform/errors';
import { ifExists } from '../../platform/files';
import { formatBytes } from '../../platform/text';
import { MAX_LINE_BYTES } from '../files';
import { asInteger, parseRecord } from '../json';

/** A JSON file's object or list. Undefined if it is missing, damaged, or caught while being written. */
export async function readJson(path: string): Promise<unknown> {
  if (((await ifExists(stat(path)))?.size ?? 0) > MAX_LINE_BYTES)
    throw new CairnError('too-large', `${path} is one JSON document of more than ${formatBytes(MAX_LINE_BYTES)}.`);
  const bytes = await ifExists(readFile(path));
  return bytes && parseRecord(Buffer.concat([Buffer.from('{"value":'), bytes, Buffer.from('}')]))?.value;
}

export function timeOf(milliseconds: unknown): string | undefined {
  const date = new Date(asInteger(milliseconds) ?? NaN);
  return date.getUTCFullYear() < 10_000 && date.getTime() > 0 ? date.toISOString() : undefined;
}
