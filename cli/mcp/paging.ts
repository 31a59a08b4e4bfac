import { CairnError } from '../../core/platform/errors';
import { printable } from '../../core/platform/text';

/** No result is larger, so that no agent cuts one by itself, out of the model's sight. */
const RESULT_BYTES = 24_000;
/** Leaves room for what a tool says around a page. */
export const PAGE_BYTES = 20_000;

/** The part of a text that starts at byte `offset`, with a last line on how to read on. Reads no further than needed. */
export async function page(
  pieces: Iterable<string> | AsyncIterable<string>,
  offset: number,
  again = 'Call again with the same arguments',
): Promise<string> {
  const kept: Buffer[] = [];
  let read = 0;
  for await (const piece of pieces) {
    const bytes = Buffer.from(printable(piece));
    if (read + bytes.length > offset) kept.push(bytes.subarray(Math.max(0, offset - read)));
    read += bytes.length;
    if (read > offset + PAGE_BYTES) break;
  }
  if (offset > 0 && offset >= read) throw pastTheEnd(offset, read);
  const rest = Buffer.concat(kept);
  if (rest.length <= PAGE_BYTES) return rest.toString();
  const end = cutPlace(rest, PAGE_BYTES);
  return `${rest.toString('utf8', 0, end)}\n[Cut here: there is more. ${again} and offset: ${offset + end}.]`;
}

/** As many of the lines as fit a page, and at least one. */
export function fittingLines(lines: string[]): string[] {
  let size = 0;
  return lines.filter((line, index) => (size += Buffer.byteLength(printable(line)) + 1) <= PAGE_BYTES || index === 0);
}

export const pastTheEnd = (offset: number, size: number): CairnError =>
  new CairnError('invalid-argument', `Offset ${offset} is past the end, which is at ${size}.`, {
    hint: 'Leave out `offset` to read from the start.',
  });

/** For the report of an action, which cannot be asked for again. Its end often holds the verdict, so the middle goes. */
export function bounded(text: string): string {
  const bytes = Buffer.from(printable(text));
  if (bytes.length <= RESULT_BYTES) return bytes.toString();
  const [end, start] = [cutPlace(bytes, PAGE_BYTES / 2), characterStart(bytes, bytes.length - PAGE_BYTES / 2)];
  const notice = `[Cut here: ${start - end} bytes of this report are left out.]`;
  return [bytes.toString('utf8', 0, end), notice, bytes.toString('utf8', start)].join('\n');
}

/** After a line if one ends in the second half, and never inside a character. */
function cutPlace(bytes: Buffer, limit: number): number {
  const line = bytes.lastIndexOf('\n', limit - 1) + 1;
  return line > limit / 2 ? line : characterStart(bytes, limit);
}

function characterStart(bytes: Buffer, at: number): number {
  return ((bytes[at] ?? 0) & 0xc0) === 0x80 ? characterStart(bytes, at - 1) : at;
}
