import { createHash } from 'node:crypto';
import { closeSync, openSync, readSync } from 'node:fs';
import { open, readdir, readFile, stat } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { ifExists, lstatIfExists } from '../platform/files';
import { resolveNamed } from '../platform/named-paths';
import { pathInside, resolveLinks } from '../platform/paths';
import { MB } from '../platform/text';
import { isCompressed, openBytes, type Bytes } from './bytes';
import { asInteger, asRecord, parseRecord, type JsonRecord } from './json';
import type { Tally } from './profile';
import type { SessionEvent } from './session';

export const MAX_LINE_BYTES = 64 * MB;

interface PlacedRecord {
  record: JsonRecord;
  /** Where its line starts and ends in the file. */
  start: number;
  end: number;
}

/**
 * Streams the JSON objects of a file, one a line, and returns the offset after the last line read.
 * A last line that is not whole yet is left for the next read.
 */
export async function* readRecords(
  file: Bytes,
  tally: Pick<Tally, 'unreadable' | 'firstUnreadable'>,
  { from = 0, to = Infinity, chunkBytes = MB / 4, firstBytes = MB / 64 } = {},
): AsyncGenerator<PlacedRecord[], number> {
  let pieces: Buffer[] = [];
  let start = from;
  const skip = () => {
    tally.unreadable++;
    tally.firstUnreadable ??= start;
  };
  const parse = (last: Buffer, end: number) => {
    if (end - start > MAX_LINE_BYTES) return { damaged: true };
    const line = pieces.length === 0 ? last : Buffer.concat([...pieces, last]);
    // A crash can leave NULs where a record was, with the next record right behind them.
    const rest = line.subarray(line.includes(0) ? line.lastIndexOf(0) + 1 : 0);
    const record = parseRecord(rest);
    return { record, damaged: rest.length < line.length || (!record && rest.toString().trim() !== '') };
  };

  const readAt = async (position: number) => {
    // Some callers want only the first record.
    const buffer = Buffer.allocUnsafe(Math.min(position === 0 ? firstBytes : chunkBytes, to - position));
    return buffer.subarray(0, (await file.read(buffer, 0, buffer.length, position)).bytesRead);
  };

  let offset = from;
  let ahead: Promise<Buffer> | undefined;
  while (offset < to) {
    const chunk = await (ahead ?? readAt(offset));
    if (chunk.length === 0) break;
    // In a long read, the next chunk arrives while this one is worked on. A caller that stops never asks how that went.
    ahead = offset - from > MB && offset + chunk.length < to ? readAt(offset + chunk.length) : undefined;
    ahead?.catch(() => undefined);
    const batch: PlacedRecord[] = [];
    let at = 0;
    for (let newline = chunk.indexOf(10); newline >= 0; newline = chunk.indexOf(10, at)) {
      const end = offset + newline + 1;
      const { record, damaged } = parse(chunk.subarray(at, newline), end);
      if (damaged) skip();
      if (record) batch.push({ record, start, end });
      [pieces, start, at] = [[], end, newline + 1];
    }
    offset += chunk.length;
    if (offset - start > MAX_LINE_BYTES) pieces = [];
    else if (at < chunk.length) pieces.push(chunk.subarray(at));
    if (batch.length > 0) yield batch;
  }
  const { record, damaged } = parse(Buffer.alloc(0), offset);
  if (!record) return start;
  if (damaged) skip();
  yield [{ record, start, end: offset }];
  return offset;
}

const CHUNK_BYTES = 64 * 1024;
/** An agent can write a quarter of a megabyte of its own before the first answer. */
const HEAD_BYTES = MB / 2;
const TAIL_BYTES = MB / 2;
const MIN_RECORDS = 5;
const MAX_RECORDS = 200;

/** A file's first records, up to the batch that holds one that is `enough`. A JSON document is a single record. */
export async function readHead(path: string, enough?: (record: JsonRecord) => boolean): Promise<JsonRecord[]> {
  const file = await openBytes(path);
  try {
    const document = isCompressed(path) ? undefined : await readIndented(path, file);
    if (document) return [document];
    const head: JsonRecord[] = [];
    const range = { to: MAX_LINE_BYTES + HEAD_BYTES, chunkBytes: CHUNK_BYTES, firstBytes: CHUNK_BYTES };
    for await (const batch of readRecords(file, { unreadable: 0 }, range)) {
      const records = batch.map(({ record }) => record);
      head.push(...records);
      if (head.length >= MAX_RECORDS || (enough && records.some(enough))) break;
      if (head.length >= MIN_RECORDS && (batch.at(-1)?.end ?? 0) >= HEAD_BYTES) break;
    }
    return head;
  } finally {
    await file.close();
  }
}

/** The whole records among a file's first bytes, for a look at thousands of files. */
export function peek(path: string, bytes = 4096): JsonRecord[] {
  const [file, buffer] = [openSync(path, 'r'), Buffer.allocUnsafe(bytes)];
  try {
    const lines = buffer.toString('utf8', 0, readSync(file, buffer)).split('\n').slice(0, -1);
    return lines.slice(0, MIN_RECORDS).map((line) => parseRecord(Buffer.from(line)) ?? {});
  } finally {
    closeSync(file);
  }
}

/** Whether a text was among the last to be written to a file of JSON. */
export async function endsWithText(path: string, text: string): Promise<boolean> {
  const file = await open(path);
  const start = Math.max(0, (await file.stat()).size - TAIL_BYTES);
  const tail = Buffer.concat(await file.createReadStream({ start, highWaterMark: TAIL_BYTES }).toArray());
  // The cut may fall inside a surrogate pair.
  const ending = text
    .trim()
    .slice(-80)
    .replace(/^[\udc00-\udfff]/, '');
  return tail.includes(JSON.stringify(ending).slice(1, -1));
}

/** A file's last records, where agents note what they learn late, such as a title. */
export async function readTail(path: string): Promise<JsonRecord[]> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const tail: JsonRecord[] = [];
    const range = { from: Math.max(0, size - CHUNK_BYTES), to: size };
    for await (const batch of readRecords(file, { unreadable: 0 }, range))
      tail.push(...batch.map(({ record }) => record));
    return tail;
  } finally {
    await file.close();
  }
}

async function readIndented(path: string, file: Bytes): Promise<JsonRecord | undefined> {
  const buffer = Buffer.alloc(64);
  const { bytesRead } = await file.read(buffer, 0, 64, 0);
  const isIndented = /^\s*\{[ \t\r]*\n/.test(buffer.toString('utf8', 0, bytesRead));
  return isIndented && (await stat(path)).size <= MAX_LINE_BYTES ? parseRecord(await readFile(path)) : undefined;
}

/** Where to read on in a file of JSON lines. */
export interface FilePosition {
  offset: number;
  /** A hash of the file's start and of what comes before `offset`, which tells whether it was rewritten. */
  check: string;
  /** The places of the records that the parser still needs. */
  retained: [start: number, end: number][];
  memory?: JsonRecord;
}

export interface RecordContext {
  /** Where the record starts: an id for one that has none. */
  offset: number;
  /** The record was read before, and comes again only to rebuild the parser's state. Its events are dropped. */
  replayed: boolean;
  /** Has this record fed to the parser again at the start of the next read, such as a call whose result is still to come. */
  retain(key: string): void;
  release(key: string): void;
  /** The parser's own notes, kept in the position: small, free of the conversation's text, and untrusted. */
  memory: JsonRecord;
  tally: Tally;
}

/** Turns one record into its events. It may keep state between records, and `retain` those that the state comes from. */
export type RecordParser = (record: JsonRecord, context: RecordContext) => SessionEvent[];

const CHECKED_BYTES = 64 * 1024;
/** Calls that never get a result must not make a position grow without end. */
const MAX_RETAINED = 200;

/** Reads a growing file from a position, in time that depends only on what is new. `to` ends the read early. */
export async function* followFile(
  path: string,
  position: unknown,
  parse: RecordParser,
  tally: Tally,
  to?: number,
): AsyncGenerator<SessionEvent[], FilePosition> {
  const file = await openBytes(path);
  try {
    const known = await verify(file, position);
    if (!known) tally.restarted = true;
    const retained = new Map<string, [number, number]>();
    const memory = known ? structuredClone(asRecord(asRecord(position).memory)) : {};
    let place: [number, number] = [0, 0];
    const retain = (key: string) => {
      retained.delete(key);
      retained.set(key, place);
      if (retained.size > MAX_RETAINED) retained.delete(retained.keys().next().value ?? '');
    };
    const release = (key: string) => void retained.delete(key);
    const feed = (record: JsonRecord, start: number, end: number, replayed: boolean) => {
      place = [start, end];
      return parse(record, {
        offset: start,
        replayed,
        retain,
        release,
        memory,
        tally: replayed ? { ...tally, unknown: {} } : tally,
      });
    };

    for (const [from, end] of known?.retained ?? []) {
      for await (const [found] of readRecords(file, { unreadable: 0 }, { from, to: end }))
        if (found) feed(found.record, from, end, true);
    }
    const records = readRecords(file, tally, { from: known?.offset, to });
    for (;;) {
      const next = await records.next();
      if (next.done) {
        if (file.isCut) tally.unreadable++;
        const places = [...new Map(retained.values())].sort(([a], [b]) => a - b);
        return { offset: next.value, check: await checkAt(file, next.value), retained: places, memory };
      }
      const events: SessionEvent[] = [];
      for (const { record, start, end } of next.value)
        for (const event of feed(record, start, end, false)) events.push(event);
      if (events.length > 0) yield events;
    }
  } finally {
    await file.close();
  }
}

async function verify(file: Bytes, position: unknown): Promise<Omit<FilePosition, 'check'> | undefined> {
  const { offset, check, retained } = asRecord(position);
  const isOffset = (value: unknown): value is number => (asInteger(value) ?? -1) >= 0;
  const isPlace = (value: unknown): value is [number, number] =>
    Array.isArray(value) && value.length === 2 && value.every(isOffset);
  if (!isOffset(offset) || !Array.isArray(retained) || !retained.every(isPlace)) return undefined;
  if (retained.length > MAX_RETAINED || retained.some(([, end]) => end > offset)) return undefined;
  return (await fitsAt(file, offset, check)) ? { offset, retained } : undefined;
}

/** Whether a file still reaches `offset`, with the bytes that `checkAt` saw. */
export async function fitsAt(file: Bytes, offset: number, check: unknown): Promise<boolean> {
  if (offset > 0 && (await file.read(Buffer.alloc(1), 0, 1, offset - 1)).bytesRead === 0) return false;
  return check === (await checkAt(file, offset));
}

export async function checkAt(file: Bytes, offset: number): Promise<string> {
  const hash = createHash('sha256');
  const buffer = Buffer.allocUnsafe(Math.min(offset, CHECKED_BYTES));
  for (const from of [0, offset - buffer.length]) {
    hash.update(buffer.subarray(0, (await file.read(buffer, 0, buffer.length, from)).bytesRead));
  }
  return hash.digest('hex').slice(0, 16);
}

/** The paths in a folder, sorted. There are none if it is missing or is a file. */
export async function listFolder(folder: string): Promise<string[]> {
  return ((await ifExists(readdir(folder))) ?? []).sort().map((name) => join(folder, name));
}

/** Whether a folder that an agent recorded lies in this worktree, and not in another one nested in it. */
export function isInWorktree(root: string, folder: string): boolean {
  if (!isAbsolute(folder) || folder.includes('\0')) return false;
  const top = resolveLinks(root);
  const below = pathInside(top, resolveLinks(resolveNamed(folder, [])));
  if (below === undefined) return false;
  const names = below === '' ? [] : below.split('/');
  return !names.some((_, depth) => lstatIfExists(join(top, ...names.slice(0, depth + 1), '.git')));
}
