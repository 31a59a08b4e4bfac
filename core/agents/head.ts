import { open, type FileHandle } from 'node:fs/promises';
import { MB } from '../platform/text';
import { parseRecord, type JsonRecord } from './json';
import { MAX_LINE_BYTES, readRecords } from './records';

const CHUNK_BYTES = 64 * 1024;
/** Claude Code can write a quarter of a megabyte of its own before the first answer. */
const HEAD_BYTES = MB / 2;
const MIN_RECORDS = 5;
const MAX_RECORDS = 200;

/** A file's first records, up to the batch that holds one that is `enough`. A JSON document is a single record. */
export async function readHead(path: string, enough?: (record: JsonRecord) => boolean): Promise<JsonRecord[]> {
  const file = await open(path);
  try {
    const document = await readDocument(file);
    if (document) return [document];
    const head: JsonRecord[] = [];
    const range = { to: MAX_LINE_BYTES + HEAD_BYTES, chunkBytes: CHUNK_BYTES };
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

async function readDocument(file: FileHandle): Promise<JsonRecord | undefined> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(64), 0, 64, 0);
  const isIndented = /^\s*\{[ \t\r]*\n/.test(buffer.toString('utf8', 0, bytesRead));
  return isIndented && (await file.stat()).size <= MAX_LINE_BYTES ? parseRecord(await file.readFile()) : undefined;
}
