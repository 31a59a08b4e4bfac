import { createHash, type Hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { basename } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { CairnError } from '../platform/errors';
import { shortHash } from '../platform/hash';
import { MB } from '../platform/text';
import { attachmentLine } from './content';
import { followFile, type RecordParser } from './files';
import { asInteger, asRecord, asString, asTime, isRecord, type JsonRecord } from './json';
import type { Tally, Transcripts } from './profile';
import { titleFrom, type SessionEvent } from './session';

type Part = Pick<SessionEvent, 'role' | 'type' | 'text'>;

const ROLES = new Map<unknown, Part['role']>([
  ['user', 'user'],
  ['human', 'user'],
  ['assistant', 'assistant'],
  ['model', 'assistant'],
  ['ai', 'assistant'],
  ['tool', 'tool'],
  ['function', 'tool'],
]);
const HIDDEN_KEY =
  /^(?:(?:redacted_?)?(?:reasoning|thinking|thoughts?)(?:_?(?:content|text|details|blocks|summary|signature|opaque))?|chain_?of_?thought|encrypted_?content|system(?:_?(?:prompt|instructions?|message))?)$/i;
/** Open models write their reasoning at the start of the answer itself. One that was cut off has no closing tag. */
const INLINE_REASONING = /^\s*<(think|thinking|reasoning)>[^]*?(?:<\/\1>\s*|$)/;
const HIDDEN_KIND = /^(?:system|developer|(?:redacted_)?thinking|reasoning\w*|thought)$/i;

/**
 * JSON Lines from any other source.
 *
 * A Session's id comes from the file's path and first record, and an event's id from the path, the record's number and
 * its content. Reading on from a position proves that every byte before it is unchanged. If one changed, the read
 * restarts (`tally.restarted`), and the importer decides: if the ids it has saved are the first ids of this read, in
 * order, only the rest is new. Otherwise the file was rewritten, and all of its events are a new Session, to which the
 * importer gives an id of its own, since the first record may be the same.
 */
export const jsonl: Pick<Transcripts, 'describe' | 'read'> = {
  async describe(path, head) {
    const prompt = head.flatMap(partsOf).find(({ role }) => role === 'user');
    const title = titleFrom(prompt?.text ?? basename(path));
    return { id: shortHash(`${await realpath(path)}\0${JSON.stringify(head[0])}`), title };
  },

  async *read({ path }, position, tally) {
    const { file, whole } = asRecord(position);
    // Any program may write these files, so the usual look at both ends of what was read is not enough.
    const offset = asInteger(asRecord(file).offset) ?? 0;
    const hash = await hashRange(createHash('sha256'), path, 0, offset);
    const isSame = whole === digestOf(hash);
    const next = yield* followFile(path, isSame ? file : undefined, parser(await realpath(path)), tally);
    const [begun, from] = isSame && !tally.restarted ? [hash, offset] : [createHash('sha256'), 0];
    return { file: next, whole: digestOf(await hashRange(begun, path, from, next.offset)) };
  },
};

async function hashRange(hash: Hash, path: string, start: number, end: number): Promise<Hash> {
  if (end <= start) return hash;
  for await (const chunk of createReadStream(path, { start, end: end - 1, highWaterMark: MB }))
    hash.update(chunk as Buffer);
  return hash;
}

const digestOf = (hash: Hash) => hash.copy().digest('hex').slice(0, 16);

function parser(path: string): RecordParser {
  return (record, { memory }) => {
    const at = timeOf(record.timestamp ?? record.at ?? record.time ?? record.created_at);
    return partsOf(record).map((part) => {
      const number = (memory.events = (asInteger(memory.events) ?? 0) + 1);
      return { id: `${number}-${shortHash(`${path}\0${part.role}\0${part.text}`)}`, at, ...part };
    });
  };
}

/** Loggers also write a space for the `T`, or count from 1970. As seconds, 1e11 is the year 5138, so more is milliseconds. */
function timeOf(value: unknown): string | undefined {
  if (typeof value !== 'number') return asTime(asString(value)?.trim().replace(' ', 'T'));
  // A smaller number is more likely a duration.
  return value < 1e9 ? undefined : asTime(new Date(value < 1e11 ? value * 1000 : value).toJSON());
}

export function partsOf(record: JsonRecord): Part[] {
  const visible = withoutHidden(record);
  if (!isRecord(visible) || Object.keys(visible).length === 0) return [];
  const other = (value: unknown, role: Part['role'] = 'system'): Part => ({
    role,
    type: 'other',
    text: JSON.stringify(value),
  });
  const role = ROLES.get(asString(visible.role)?.trim().toLowerCase());
  const content = visible.text ?? visible.content;
  if (!role || content === undefined || content === null) return [other(visible)];

  const blocks: unknown[] = Array.isArray(content) ? content : [content];
  const texts = blocks.map(blockText);
  const said = texts.filter(Boolean).join('\n');
  const text = role === 'assistant' ? said.replace(INLINE_REASONING, '') : said;
  // Tool results travel in `user` messages, and are not what a person wrote.
  const rest = [
    ...blocks.filter((_, index) => texts[index] === undefined),
    ...(visible.tool_calls ? [visible.tool_calls] : []),
  ];
  const parts = rest.map((value) => other(value, role === 'user' ? 'tool' : role));
  return text === '' ? parts : [{ role, type: 'message', text }, ...parts];
}

function blockText(block: unknown): string | undefined {
  if (typeof block === 'string') return block;
  const { type, text, source, image_url } = asRecord(block);
  if (type === 'image_url') return asString(asRecord(image_url).url ?? image_url);
  if (type !== 'image' && type !== 'document') return asString(text);
  return attachmentLine(asString(asRecord(source).media_type) ?? type, asString(asRecord(source).data));
}

/** A value less its system prompts and reasoning, at any depth. */
function withoutHidden(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutHidden).filter((item) => item !== undefined);
  if (!isRecord(value)) return value;
  if (value.thought === true || [value.role, value.type].some((kind) => HIDDEN_KIND.test(asString(kind)?.trim() ?? '')))
    return undefined;
  const entries = Object.entries(value).filter(([key]) => !HIDDEN_KEY.test(key));
  return Object.fromEntries(
    entries.map(([key, each]) => [key, withoutHidden(each)] as const).filter(([, each]) => each !== undefined),
  );
}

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
