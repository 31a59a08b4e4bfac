import { createHash } from 'node:crypto';
import { open, type FileHandle } from 'node:fs/promises';
import { asInteger, asRecord, type JsonRecord } from './json';
import type { Tally } from './profile';
import { readRecords } from './records';
import type { SessionEvent } from './session';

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
  const file = await open(path);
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
        const places = [...new Map(retained.values())].sort(([a], [b]) => a - b);
        return { offset: next.value, check: await checkAt(file, next.value), retained: places, memory };
      }
      const events = next.value.flatMap(({ record, start, end }) => feed(record, start, end, false));
      if (events.length > 0) yield events;
    }
  } finally {
    await file.close();
  }
}

async function verify(file: FileHandle, position: unknown): Promise<Omit<FilePosition, 'check'> | undefined> {
  const { offset, check, retained } = asRecord(position);
  const isOffset = (value: unknown): value is number => (asInteger(value) ?? -1) >= 0;
  const isPlace = (value: unknown): value is [number, number] =>
    Array.isArray(value) && value.length === 2 && value.every(isOffset);
  if (!isOffset(offset) || !Array.isArray(retained) || !retained.every(isPlace)) return undefined;
  if (retained.length > MAX_RETAINED || retained.some(([, end]) => end > offset)) return undefined;
  if (offset > (await file.stat()).size) return undefined;
  return check === (await checkAt(file, offset)) ? { offset, retained } : undefined;
}

async function checkAt(file: FileHandle, offset: number): Promise<string> {
  const hash = createHash('sha256');
  const buffer = Buffer.allocUnsafe(Math.min(offset, CHECKED_BYTES));
  for (const from of [0, offset - buffer.length]) {
    hash.update(buffer.subarray(0, (await file.read(buffer, 0, buffer.length, from)).bytesRead));
  }
  return hash.digest('hex').slice(0, 16);
}
