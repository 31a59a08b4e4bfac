import { attachmentLine } from '../content';
import { asId, asInteger, asRecord, asRecords, asString, type JsonRecord } from '../json';
import { countUnknown, type Tally } from '../profile';
import type { SessionEvent } from '../session';
import { usageMark } from '../usage';
import { timeOf } from './documents';
import { toolReader } from './tools';

/** One message's events. */
interface Step {
  time: number;
  events: SessionEvent[];
}

const TYPED = /^\s*<user_(?:input|command)\b/;

/** A slash command is stored with its whole text in its place. */
export const typedText = (text: string): string =>
  text
    .replace(/<mode_notice>.{0,200}?<\/mode_notice>/, '')
    .replace(/^\s*<user_input\b[^>]*>([^]*)<\/user_input>/, '$1')
    .replace(/^\s*<user_command slash="([^"]*)">[^]*<\/user_command>/, '/$1')
    .trim();

function shown({ type, text, path, mediaType, data }: JsonRecord): string | [] {
  if (type === 'image') return attachmentLine(asString(mediaType), asString(data));
  if (type === 'file') return attachmentLine(asString(path));
  return type === 'text' ? (asString(text) ?? []) : [];
}

function spoken({ role, metadata }: JsonRecord, text: string): Omit<SessionEvent, 'id' | 'type'> | undefined {
  const { userRunSpan, displayRole, displayOnly, kind } = asRecord(metadata);
  if (role === 'assistant') return { role: displayOnly === true ? 'system' : role, text };
  // Context from hooks, and reminders. Only what was typed is wrapped.
  const isAdded = userRunSpan === 0 || displayRole !== undefined || kind !== undefined;
  if (role !== 'user' || (isAdded && !TYPED.test(text))) return undefined;
  const typed = typedText(text);
  if (typed.startsWith('[cairn]')) return { role: 'system', text: typed };
  return { role, text: typed, ...(userRunSpan === 0 && { midTurn: 'steering' }) };
}

function stepsOf(document: unknown, tally: Tally, subagent?: string): Step[] {
  const tools = toolReader();
  let time = 0;
  return asRecords(asRecord(document).messages).map((message, place) => {
    const id = asId(message.id) ?? `${subagent ?? 'message'}@${place}`;
    const { content } = message;
    const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : asRecords(content);
    const said = spoken(message, blocks.flatMap(shown).join('\n'));
    const events: SessionEvent[] = said?.text.trim() ? [{ id, type: 'message', ...said }] : [];
    for (const [index, block] of blocks.entries()) {
      if (block.type === 'tool_use') events.push(...tools.call(`${id}:${index}`, block));
      else if (block.type === 'tool_result') events.push(...tools.result(`${id}:${index}`, block));
      else if (!/^(?:text|image|file|media|(?:redacted_)?thinking)$/.test(asString(block.type) ?? ''))
        countUnknown(tally, block.type);
    }
    for (const event of events) {
      Object.assign(event, { at: timeOf(message.ts), subagent });
      if (subagent !== undefined && event.role === 'user' && !event.midTurn) event.role = 'system';
    }
    const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = asRecord(message.metrics);
    const counts = {
      prompt: inputTokens,
      output: outputTokens,
      cacheRead: cacheReadTokens,
      cacheWrite: cacheWriteTokens,
    };
    if (message.role === 'assistant') events.push(...usageMark(asRecord(message.modelInfo).id, counts, subagent));
    time = Math.max(time, asInteger(message.ts) ?? 0);
    return { time, events };
  });
}

function summariesIn(compaction: unknown): Step[] {
  return asRecords(asRecord(compaction).messages).flatMap(({ metadata }) => {
    const { kind, summary, generatedAt } = asRecord(metadata);
    const time = asInteger(generatedAt);
    if (kind !== 'compaction_summary' || typeof summary !== 'string' || time === undefined) return [];
    return {
      time,
      events: [{ id: `summary@${time}`, at: timeOf(time), role: 'system', type: 'summary', text: summary }],
    };
  });
}

/** Nothing but its time says where a subagent's work or a summary belongs. */
export function sessionEvents(
  lead: unknown,
  subagents: Map<string, unknown>,
  compaction: unknown,
  tally: Tally,
): SessionEvent[] {
  const delegated = [...subagents].flatMap(([name, document]) => {
    const steps = stepsOf(document, tally, asId(name) ?? 'subagent');
    return steps.map(({ events }) => ({ time: steps[0]?.time ?? 0, events }));
  });
  const steps = [...stepsOf(lead, tally), ...delegated, ...summariesIn(compaction)];
  return steps.sort((a, b) => a.time - b.time).flatMap(({ events }) => events);
}
