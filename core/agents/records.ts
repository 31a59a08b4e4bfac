import type { FileHandle } from 'node:fs/promises';
import { MB } from '../platform/text';
import { parseRecord, type JsonRecord } from './json';
import type { Tally } from './profile';

export const MAX_LINE_BYTES = 64 * MB;

export interface PlacedRecord {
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
  file: FileHandle,
  tally: Pick<Tally, 'unreadable' | 'firstUnreadable'>,
  { from = 0, to = Infinity, chunkBytes = MB / 4 } = {},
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

  let offset = from;
  while (offset < to) {
    const buffer = Buffer.allocUnsafe(Math.min(chunkBytes, to - offset));
    const chunk = buffer.subarray(0, (await file.read(buffer, 0, buffer.length, offset)).bytesRead);
    if (chunk.length === 0) break;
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
