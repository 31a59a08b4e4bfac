import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { CairnError } from '../platform/errors';
import { MB } from '../platform/text';
import { asInteger, asRecord } from './json';
import type { Tally } from './profile';

// People and their scripts write plain JSON Lines, so a mistake in one is worth naming.

const SAMPLE_BYTES = 1024;

const sample = async (path: string, start: number) =>
  new TextDecoder().decode(await buffer(createReadStream(path, { start, end: start + SAMPLE_BYTES })));

/** Some lines of such a file can be objects by themselves, and would pass for the whole conversation. */
export async function refuseOtherJson(path: string, hasRecords: boolean): Promise<void> {
  const start = await sample(path, 0);
  const refuse = (layout: string, filter: string) => {
    throw new CairnError('not-json-lines', `${path} is ${layout}, and Cairn reads one JSON object on each line.`, {
      hint: `Convert it, for example with: jq -c '${filter}' FILE > chat.jsonl`,
    });
  };
  // An array on one line, with records after it, is only a line to skip.
  const isOpen = /^\s*\[(.*,)?[ \t\r]*\n/.test(start);
  if (/^\s*\[\s*\{/.test(start) && (isOpen || !hasRecords)) refuse('a JSON array', '.[]');
  if (/^\s*\{[ \t\r]*\n\s*["}]/.test(start)) refuse('JSON spread over several lines', '.messages[]? // .');
}

/** Where a read of a plain file, which ended at `position`, passed something over. */
export async function describeGaps(path: string, { firstUnreadable }: Tally, position: unknown): Promise<string[]> {
  const end = asInteger(asRecord(asRecord(position).file).offset) ?? 0;
  const gaps: string[] = [];
  if (firstUnreadable !== undefined)
    gaps.push(`The first is line ${await lineAt(path, firstUnreadable)}. Each line must be one JSON object.`);
  if (/\S/.test(await sample(path, end)))
    gaps.push(`The last line of ${path} is not a whole JSON object, and is left for the next save.`);
  return gaps;
}

async function lineAt(path: string, offset: number): Promise<number> {
  let line = 1;
  if (offset === 0) return line;
  for await (const chunk of createReadStream(path, { end: offset - 1, highWaterMark: MB }) as AsyncIterable<Buffer>)
    for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) line++;
  return line;
}
