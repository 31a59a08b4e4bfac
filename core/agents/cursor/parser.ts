import { open } from 'node:fs/promises';
import { shortHash } from '../../platform/hash';
import { argumentsText, attachmentLine } from '../content';
import { readRecords } from '../files';
import { asRecord, asRecords, asString, type JsonRecord } from '../json';
import { patchedPaths, type Tool } from '../parsing';
import { countUnknown, type Tally } from '../profile';
import type { SessionEvent } from '../session';
import { FOLLOW_UP } from './wording';

/** One prompt, be it a person's or a hook's, and all that followed it. Its events' ids begin with its key. */
export interface Exchange {
  key: string;
  events: SessionEvent[];
  /** What each call of a subagent asked for, by the call's id. */
  tasks: Map<string, string>;
  /** How it ended. Only the last exchange says, since the next prompt takes that line away. */
  end?: 'finished' | 'stopped';
}

export const exchangeOf = (eventId: string): string => eventId.split(':')[0] ?? '';

export const compaction = (key: string, number: number): SessionEvent => ({
  id: `${key}:compacted${number}`,
  role: 'system',
  type: 'summary',
  text: 'The conversation was compacted.',
});

const blocksOf = ({ message }: JsonRecord): JsonRecord[] => {
  const { content } = asRecord(message);
  return typeof content === 'string' ? [{ type: 'text', text: content }] : asRecords(content);
};

const textOf = (record: JsonRecord) =>
  blocksOf(record)
    .flatMap(({ type, text }) => (type === 'text' ? (asString(text) ?? []) : []))
    .join('\n');

/** What was typed. Undefined for a record that holds only what the harness tells the model. */
export function queryOf(record: JsonRecord): string | undefined {
  if (record.role !== 'user') return undefined;
  const text = textOf(record).trim();
  const [opening, end] = [/(?:^|<\/\w+>)<user_query>/m.exec(text), text.lastIndexOf('</user_query>')];
  if (opening && end > opening.index) return text.slice(opening.index + opening[0].length, end).trim();
  return text === '' || /^<[\w-]+[\s/>]/.test(text) ? undefined : text;
}

/** What a record asks of subagents. */
export const tasksOf = (record: JsonRecord): string[] => blocksOf(record).flatMap((block) => taskOf(block) ?? []);

const taskOf = ({ name, input }: JsonRecord) =>
  name === 'Task' || name === 'Subagent' ? asString(asRecord(input).prompt)?.trim() : undefined;

/** As in `Monday, Aug 24, 2026, 3:01 PM (UTC-5)`. */
function timeOf(record: JsonRecord): string | undefined {
  const stamp = /<timestamp>\w+, (\w+ \d+, \d{4}), (\d+:\d\d(?:\s[AP]M)?) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)</;
  const [, day, time = '', sign = '+', hours = '0', minutes = '00'] = stamp.exec(textOf(record)) ?? [];
  const at = day ? Date.parse(`${day} ${time.replace(/\s/, ' ')} GMT${sign}${hours.padStart(2, '0')}${minutes}`) : NaN;
  return Number.isNaN(at) ? undefined : new Date(at).toISOString();
}

const EDITS = /^(?:Write|(?:Multi)?StrReplace|Edit|EditNotebook|Delete|ApplyPatch)$/;

function toolOf(block: JsonRecord, callId: string): Tool {
  const [name = 'unknown', input] = [asString(block.name), asRecord(block.input)];
  const [server, inner] = [asString(input.server ?? input.namespace), asString(input.toolName)];
  if (/^Call\w+Tool$/.test(name) && server && inner) return { name: `mcp__${server}__${inner}`, callId };
  if (name === 'Shell') return { name, callId, command: asString(input.command) };
  const path = asString(input.path ?? input.file_path ?? input.target_notebook);
  const paths = name === 'ApplyPatch' ? patchedPaths(argumentsText(patchOf(block))) : path ? [path] : undefined;
  return { name, callId, paths, ...(EDITS.test(name) && { edits: true }) };
}

const patchOf = ({ input }: JsonRecord) => asRecord(input).patch ?? asRecord(input).input ?? input;

/** `[REDACTED]` stands where its reasoning was. */
const spoken = (text: string) =>
  text
    .replace(/^\s*<(think(?:ing)?)>[^]*?(?:<\/\1>|$)/, '')
    .replace(/^\[REDACTED\]$/gm, '')
    .trim();

/** Records have no ids, so an event's is a hash of what it says, and of how often that was said before. */
function namer(): (content: unknown) => string {
  const seen = new Map<string, number>();
  return (content) => {
    const hash = shortHash(JSON.stringify(content));
    const before = seen.get(hash) ?? 0;
    seen.set(hash, before + 1);
    return before === 0 ? hash : `${hash}.${before}`;
  };
}

function addAnswer(exchange: Exchange, record: JsonRecord, name: (content: unknown) => string, tally: Tally): void {
  for (const block of blocksOf(record)) {
    if (block.type === 'text') {
      const text = spoken(asString(block.text) ?? '');
      if (text) exchange.events.push({ id: `${exchange.key}:${name(text)}`, role: 'assistant', type: 'message', text });
    } else if (block.type === 'tool_use') {
      const id = `${exchange.key}:${name([block.name, block.input])}`;
      const text = argumentsText(block.name === 'ApplyPatch' ? patchOf(block) : block.input);
      exchange.events.push({ id, role: 'assistant', type: 'tool_call', text, tool: toolOf(block, id) });
      const task = taskOf(block);
      if (task) exchange.tasks.set(id, task);
    } else if (!/thinking|reasoning/.test(asString(block.type) ?? '')) countUnknown(tally, block.type);
  }
}

function promptEvent(key: string, record: JsonRecord, query: string): SessionEvent {
  const images = blocksOf(record).flatMap(({ type }) => (type === 'image' ? attachmentLine('image') : []));
  // A stop hook's follow-up is written like a prompt.
  const isHarness = query.startsWith('[cairn]') || FOLLOW_UP.test(query);
  const text = [query, ...images].join('\n').trim();
  return { id: `${key}:asked`, at: timeOf(record), role: isHarness ? 'system' : 'user', type: 'message', text };
}

/**
 * What sets a Session's ids apart, and is the same in a fork: its dated first prompt and its first answer. The prompt
 * alone would not do, as several models can be given one at once. Undefined until there is an answer.
 */
function seedOf(records: JsonRecord[], id: string): string | undefined {
  const prompt = records.find((record) => queryOf(record) !== undefined);
  const answer = records.find(({ role }) => role === 'assistant');
  if (!prompt || timeOf(prompt) === undefined) return id;
  return answer && shortHash(JSON.stringify([prompt, answer]));
}

/** Reads the whole file, since Cursor does not only add to it. */
export async function readExchanges(path: string, id: string, tally: Tally): Promise<Exchange[]> {
  const records: JsonRecord[] = [];
  const file = await open(path);
  try {
    for await (const batch of readRecords(file, tally)) for (const { record } of batch) records.push(record);
  } finally {
    await file.close();
  }
  const seed = seedOf(records, id);
  if (seed === undefined) return [];

  const exchanges: Exchange[] = [];
  const keyOf = namer();
  let [name, asked] = [namer(), ''];
  const begin = (text: string) => {
    const exchange: Exchange = { key: keyOf([seed, text]), events: [], tasks: new Map() };
    [name, asked] = [namer(), text];
    exchanges.push(exchange);
    return exchange;
  };
  for (const record of records) {
    const [last, query] = [exchanges.at(-1), queryOf(record)];
    if (query !== undefined) {
      // After a compaction in mid-turn, the prompt is written again.
      if (last && !last.end && textOf(record) === asked && last.events.at(-1)?.type === 'tool_call') {
        last.events.push(compaction(last.key, last.events.filter(({ type }) => type === 'summary').length));
      } else {
        const { key, events } = begin(textOf(record));
        events.push(promptEvent(key, record, query));
      }
    } else if (record.role === 'assistant') addAnswer(last ?? begin(''), record, name, tally);
    else if (record.type === 'turn_ended') {
      if (last) last.end = record.status === 'success' ? 'finished' : 'stopped';
    } else if (record.role !== 'user' && record.role !== 'system') countUnknown(tally, record.type ?? record.role);
  }
  return exchanges;
}
