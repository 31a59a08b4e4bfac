import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { hasCode, isMissing, isReadOnly } from '../platform/errors';
import { writeAtomic } from '../platform/files';
import { stateFolder, type Owner } from './store';

/** A file of JSON followed by numbers, for what is too large to parse on every run. Its last word is a checksum. */
export interface Cached<Head> {
  head: Head;
  words: Uint32Array;
}

/** A name stands for one layout, so a new layout takes a new name. */
type Name = 'catalog' | 'words';

/** Undefined when it is missing or damaged. */
export function readCache<Head>(repo: Owner, name: Name): Cached<Head> | undefined {
  let file: Buffer;
  try {
    file = readFileSync(join(stateFolder(repo, 'cache'), name));
  } catch (error) {
    if (isMissing(error) || hasCode(error, 'EISDIR')) return undefined;
    throw error;
  }
  const end = file.length - 4;
  if (end < 4 || end % 4 !== 0 || crc32(file.subarray(0, end)) !== file.readUInt32LE(end)) return undefined;
  const start = 4 + file.readUInt32LE(0);
  const aligned = file.byteOffset % 4 === 0 ? file : new Uint8Array(file);
  const words = new Uint32Array(aligned.buffer, aligned.byteOffset + start, (end - start) / 4);
  return { head: JSON.parse(file.toString('utf8', 4, start)) as Head, words };
}

/** Where it cannot be written, the next reader works it out again. */
export async function writeCache<Head>(repo: Owner, name: Name, { head, words }: Cached<Head>): Promise<void> {
  const text = JSON.stringify(head);
  const size = 4 * Math.ceil(Buffer.byteLength(text) / 4);
  const file = Buffer.alloc(size + words.byteLength + 8, ' ');
  file.writeUInt32LE(size);
  file.write(text, 4);
  file.set(new Uint8Array(words.buffer, words.byteOffset, words.byteLength), 4 + size);
  file.writeUInt32LE(crc32(file.subarray(0, -4)), file.length - 4);
  await writeAtomic(join(stateFolder(repo, 'cache'), name), file).catch((error: unknown) => {
    if (!isReadOnly(error) && !hasCode(error, 'EISDIR', 'ENOTDIR', 'ENOSPC', 'EEXIST')) throw error;
  });
}

export const clearCaches = (repo: Owner): void => rmSync(stateFolder(repo, 'cache'), { recursive: true, force: true });

export function joinWords(parts: ArrayLike<number>[]): Uint32Array {
  const words = new Uint32Array(parts.reduce((sum, { length }) => sum + length, 0));
  parts.reduce((at, part) => (words.set(part, at), at + part.length), 0);
  return words;
}

export const idWords = (id: string): number[] => (id.match(/.{8}/g) ?? []).map((part) => parseInt(part, 16));

export function idAt(words: Uint32Array, from: number, length: number): string {
  let id = '';
  for (let at = from; at < from + length; at++) id += (words[at] ?? 0).toString(16).padStart(8, '0');
  return id;
}
