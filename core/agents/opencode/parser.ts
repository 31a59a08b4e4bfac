import { shortHash } from '../../platform/hash';
import { argumentsText, attachmentLine } from '../content';
import { asId, asInteger, asRecord, asRecords, asString, type JsonRecord } from '../json';
import { patchedPaths, type Tool } from '../parsing';
import { countUnknown, type Tally } from '../profile';
import { withAnswers, withRejection } from '../replies';
import type { SessionEvent } from '../session';
import { usageMark } from '../usage';
import type { Message } from './rows';

/** The place where a subagent's messages belong, up to a time. */
export interface Delegation {
  child: string;
  name: string;
  until: number;
}

export type Item = SessionEvent | Delegation;

const KNOWN_PARTS = new Set(
  'text tool file subtask agent compaction reasoning step-start step-finish snapshot patch retry'.split(' '),
);
const EDITING = new Set(['edit', 'multiedit', 'write', 'apply_patch', 'patch']);
const REJECTION =
  /^((?:Error: )?The user rejected permission to use this specific tool call) with the following feedback: ([^]*)/;
const SHELL_ESCAPE = 'The following tool was executed by the user';

export function isoTime(time: unknown): string | undefined {
  const date = new Date(asInteger(time) ?? NaN);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString();
}

/** A fork copies rows under new ids, so an event is named by what the copy keeps. */
const idOf = ({ time }: Message, ...content: unknown[]) => shortHash(JSON.stringify([time, ...content]), 20);

const joined = (lines: (string | undefined)[]) => lines.filter(Boolean).join('\n').trim();

/** Whether the agent may still be writing it. A message is stored before its parts. */
export const isUnfinished = ({ data, parts }: Message): boolean =>
  data?.role === 'assistant' ? asRecord(data.time).completed === undefined : parts.length === 0;

/** Of a message that is `open`, only what will not change. */
export function parseMessage(message: Message, open: boolean, tally: Tally): Item[] {
  const { data } = message;
  const parts = message.parts.filter((part) => part !== undefined);
  tally.unreadable += message.parts.length - parts.length + Number(!data);
  for (const { type } of parts) if (!KNOWN_PARTS.has(asString(type) ?? '')) countUnknown(tally, type);
  if (data?.role === 'user') return fromUser(message, parts);
  // Only an answer has steps, which tells it when its own row is damaged.
  if (data?.role === 'assistant' || (!data && parts.some(({ type }) => type === 'step-start')))
    return fromAssistant(message, parts, open);
  if (!data) return fromUser(message, parts);
  countUnknown(tally, data.role);
  return [];
}

function fromUser(message: Message, parts: JsonRecord[]): Item[] {
  const event = (role: SessionEvent['role'], text: string): SessionEvent => ({
    id: idOf(message, role, text),
    at: isoTime(message.time),
    role,
    type: 'message',
    text,
  });
  const typed = joined(parts.map(typedText));
  if (typed !== '') return [event('user', typed)];

  const notices = parts.filter(({ type, metadata, text }) => {
    const { cairn, compaction_continue: continues } = asRecord(metadata);
    return type === 'text' && !cairn && !continues && text !== SHELL_ESCAPE;
  });
  const notice = joined(notices.map(({ text }) => asString(text)));
  if (notice === '') return [];
  // A subagent in the background has ended.
  const child = asId(/^<task id="([^"]*)"/.exec(notice)?.[1]);
  return [...(child ? [{ child, name: 'background', until: message.time }] : []), event('system', notice)];
}

function typedText(part: JsonRecord): string | undefined {
  if (part.type === 'file') return attachment(part);
  if (part.type === 'subtask') return asString(part.command) ? `/${String(part.command)}` : asString(part.prompt);
  if (part.type !== 'text' || part.synthetic || part.ignored) return undefined;
  return asString(asRecord(part.metadata).cairnTyped) ?? asString(part.text);
}

/** A file that is only mentioned is in the prompt already. */
function attachment({ url, mime }: JsonRecord): string | undefined {
  const address = asString(url) ?? '';
  return address.startsWith('data:')
    ? attachmentLine(asString(mime), address.slice(address.indexOf(',') + 1))
    : undefined;
}

function fromAssistant(message: Message, parts: JsonRecord[], open: boolean): Item[] {
  const { data = {} } = message;
  // A command that a person ran with `!` is stored like an answer, but has no step of a model.
  const [first] = parts;
  const isEscape = parts.length === 1 && first?.tool === 'bash';
  const items = parts.flatMap((part, index): Item[] => {
    if (part.type === 'tool') return isEscape ? fromEscape(message, part, open) : fromTool(message, part, index, open);
    const [text, { start, end }] = [asString(part.text)?.trim(), asRecord(part.time)];
    if (part.type !== 'text' || !text || (open && end === undefined)) return [];
    const kind = data.summary === true ? ({ role: 'system', type: 'summary' } as const) : undefined;
    const at = isoTime(start ?? message.time);
    return [{ id: idOf(message, index, text), at, role: 'assistant', type: 'message', text, ...kind }];
  });
  if (open || isEscape) return items;
  const tokens = asRecord(data.tokens);
  const { read: cacheRead, write: cacheWrite } = asRecord(tokens.cache);
  const { input, output, reasoning } = tokens;
  return [
    ...items,
    ...fromError(message, data),
    ...usageMark(data.modelID, { input, output, reasoning, cacheRead, cacheWrite }),
  ];
}

function fromError(message: Message, { error, time }: JsonRecord): SessionEvent[] {
  const { name, data } = asRecord(error);
  if (typeof name !== 'string') return [];
  const text =
    name === 'MessageAbortedError' ? 'Interrupted by the user.' : `Error: ${asString(asRecord(data).message) ?? name}`;
  return [{ id: idOf(message, 'error'), at: isoTime(asRecord(time).completed), role: 'system', type: 'message', text }];
}

function fromEscape(message: Message, part: JsonRecord, open: boolean): SessionEvent[] {
  if (open) return [];
  const { input, output } = asRecord(part.state);
  const event = { at: isoTime(message.time), type: 'message' } as const;
  const texts = { user: `!${asString(asRecord(input).command) ?? ''}`, system: asString(output) ?? '' };
  return (['user', 'system'] as const).flatMap((role) =>
    texts[role] === '' ? [] : { ...event, id: idOf(message, role, texts.user), role, text: texts[role] },
  );
}

function fromTool(message: Message, part: JsonRecord, index: number, open: boolean): Item[] {
  const state = asRecord(part.state);
  // Its arguments are still arriving.
  if (open && state.status === 'pending') return [];
  const [input, metadata, time] = [asRecord(state.input), asRecord(state.metadata), asRecord(state.time)];
  const name = asString(part.tool) ?? 'unknown';
  // Some models number their calls from 0 in every answer.
  const id = idOf(message, index, part.callID);
  const [command, patch, path] = [name === 'bash' ? input.command : undefined, input.patchText, input.filePath].map(
    asString,
  );
  const paths = patch === undefined ? (path === undefined ? undefined : [path]) : patchedPaths(patch);
  const tool: Tool = { name, callId: id, command, paths };
  const call: SessionEvent = {
    id,
    at: isoTime(time.start ?? message.time),
    role: 'assistant',
    type: 'tool_call',
    text: command ?? patch ?? argumentsText(input),
    tool: EDITING.has(name) ? { ...tool, edits: true } : tool,
  };

  const failed = state.status === 'error';
  const hasEnded = failed || state.status === 'completed';
  if (open && !hasEnded) return [call];
  const child = name === 'task' && !metadata.background ? asId(metadata.sessionId) : undefined;
  const until = asInteger(time.end) ?? Number.MAX_SAFE_INTEGER;
  const delegated = child ? [{ child, name: asId(input.subagent_type) ?? 'subagent', until }] : [];
  if (!hasEnded) return [call, ...delegated];

  const output = asString(failed ? state.error : state.output) ?? '';
  const result: SessionEvent = {
    id: `${id}:result`,
    at: isoTime(time.end),
    role: 'tool',
    type: 'tool_result',
    text: joined([
      name === 'write' && metadata.exists === false ? 'Created the file.' : undefined,
      output,
      ...asRecords(state.attachments).map(attachment),
    ]),
    tool: failed
      ? { ...tool, failed }
      : { ...tool, exitCode: command === undefined ? undefined : asInteger(metadata.exit) },
  };
  if (failed) return [call, ...delegated, ...withRejection(result, REJECTION)];
  if (name !== 'question') return [call, ...delegated, result];
  const given: unknown[] = Array.isArray(metadata.answers) ? metadata.answers : [];
  const answers = asRecords(input.questions).map(({ question }, at) => ({ question, given: [given[at]] }));
  return [call, ...withAnswers(result, answers)];
}
