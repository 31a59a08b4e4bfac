import { argumentsText, attachmentLine } from '../content';
import type { RecordContext, RecordParser } from '../files';
import { asRecord, asRecords, asString, isRecord, parseRecord, type JsonRecord } from '../json';
import { subagentLink } from '../parsing';
import { countUnknown } from '../profile';
import { withAnswers, withRejection } from '../replies';
import { rewindEvent, type SessionEvent } from '../session';
import { usageMark } from '../usage';

interface Recent {
  message: JsonRecord;
  /** The ids of the events that this message has given, and whether it has given its model and tokens. */
  told: Set<string>;
}

/** Gemini writes a message again only while its calls run, so few need remembering. */
const MAX_RECENT = 8;
/** `/compress` writes its copies in one go. */
const COPY_MS = 2000;
const ENDED = new Set<unknown>(['success', 'error', 'cancelled']);
const NOTICES = new Set<unknown>(['info', 'warning', 'error']);
const ACKNOWLEDGEMENT = /^Got it\. Thanks for the (?:additional )?context!$/;
const FILLER = /^(?:\[The previous response was interrupted|System: |Please continue\.$)/;
const STEERING = /^User (?:steering update|hints):\n<user_input>\n([^]*)\n<\/user_input>/;
const PLAN_REJECTED = /^(Plan rejected\.) User feedback: ([^]*?)(?:\n\nThe plan is stored at: [^]*)?$/;

const timeOf = (message?: JsonRecord) => Date.parse(asString(message?.timestamp) ?? '');

function callsOf(message: JsonRecord): JsonRecord[] {
  if (Array.isArray(message.toolCalls)) return asRecords(message.toolCalls);
  return asRecords(partsOf(message.content).map(({ functionCall }) => functionCall));
}

/**
 * Tells each message as it was first written. Patches and removals only edit what the model is sent next:
 * obeying them would lose prompts that the user did write.
 */
export function chatParser(): RecordParser {
  const recent = new Map<string, Recent>();
  let compression: { id: string; until: number } | undefined;
  let previous: JsonRecord | undefined;

  function remember(id: string, message: JsonRecord, context: RecordContext): Recent {
    const entry = { message, told: recent.get(id)?.told ?? new Set<string>() };
    recent.delete(id);
    recent.set(id, entry);
    context.retain(`message ${id}`);
    if (recent.size > MAX_RECENT) {
      const oldest = recent.keys().next().value ?? '';
      recent.delete(oldest);
      context.release(`message ${oldest}`);
      context.release(`compressed ${oldest}`);
    }
    return entry;
  }

  function endCompression(context: RecordContext): void {
    if (compression) context.retain(`compressed ${compression.id}`);
    compression = undefined;
  }

  /** A hook's reason for blocking a stop is written as a prompt, but sooner after the answer than anyone types. */
  function isStopReason(message: JsonRecord, text: string): boolean {
    const gap = timeOf(message) - timeOf(previous);
    const answered = previous?.type === 'gemini' && isRecord(previous.tokens) && callsOf(previous).length === 0;
    return text.startsWith('[cairn]') || (answered && gap >= 10 && gap < 1000);
  }

  /** A result that no call holds, as in a fork of a compressed Session. */
  function lateResult(part: JsonRecord): SessionEvent[] {
    const callId = asString(asRecord(part.functionResponse).id);
    if (callId === undefined) return [];
    for (const { message, told } of recent.values()) {
      const call = callsOf(message).find(({ id }) => id === callId);
      if (!call || told.has(`${callId}:result`)) continue;
      told.add(`${callId}:result`);
      return withReply(resultEvent(call, callId, part), call);
    }
    return [];
  }

  function upsert(message: JsonRecord, context: RecordContext): SessionEvent[] {
    const { type } = message;
    const id = asString(message.id);
    if (!id || (type !== 'user' && type !== 'gemini' && !NOTICES.has(type))) {
      countUnknown(context.tally, type ?? Object.keys(message)[0]);
      return [];
    }
    const text = type === 'user' ? promptOf(message) : textOf(message.content);
    if (text.startsWith('<session_context>') || text.startsWith('This is the Gemini CLI. We are setting up')) return [];
    if (compression && timeOf(message) <= compression.until) return [];
    if (type === 'gemini' && ACKNOWLEDGEMENT.test(text)) return [];

    const events: SessionEvent[] = [];
    const hint = type === 'user' ? STEERING.exec(text)?.[1] : undefined;
    if (hint !== undefined) {
      events.push({ id, role: 'user', type: 'message', text: hint, midTurn: 'steering' });
    } else if (type === 'user' && /^(?:<scratchpad>[^]*<\/scratchpad>\s*|```\w*\s*)?<state_snapshot>/.test(text)) {
      // In a fork nothing precedes the summary, and what follows it is the only copy.
      const copies = !recent.has(id) && [...recent.values()].some((entry) => !NOTICES.has(entry.message.type));
      if (copies) compression = { id, until: timeOf(message) + COPY_MS };
      events.push({ id, role: 'system', type: 'summary', text: text.slice(text.lastIndexOf('<state_snapshot>')) });
    } else if (NOTICES.has(type) || FILLER.test(text)) {
      if (text) events.push({ id, role: 'system', type: 'other', text });
    } else if (text.trim()) {
      const role = type === 'gemini' ? 'assistant' : isStopReason(message, text) ? 'system' : 'user';
      events.push({ id, role, type: 'message', text });
    }
    for (const [index, call] of callsOf(message).entries()) {
      const callId = asString(call.id) ?? `${id}:${index}`;
      events.push(callEvent(call, callId), ...subagentLink(call.agentId));
      if (ENDED.has(call.status))
        events.push(...withReply(resultEvent(call, callId, call.result ?? call.status), call));
    }

    const late = type === 'user' ? partsOf(message.content).flatMap(lateResult) : [];
    const { told } = remember(id, message, context);
    previous = message;
    const fresh = [...late, ...events.filter((event) => event.id === '' || !told.has(event.id))];
    const at = asString(message.timestamp);
    for (const event of fresh) {
      told.add(event.id);
      if (at !== undefined) event.at = at;
    }
    return type === 'gemini' ? [...fresh, ...usageIn(message, told)] : fresh;
  }

  /** A whole history again, of which only the end can be new. */
  function replace(messages: unknown, context: RecordContext): SessionEvent[] {
    if (!Array.isArray(messages)) return [];
    const newest = Math.max(...[...recent.values()].map(({ message }) => timeOf(message) || 0));
    const fresh = asRecords(messages).filter(
      (message) => recent.size === 0 || recent.has(asString(message.id) ?? '') || timeOf(message) > newest,
    );
    const events = fresh.flatMap((message) => upsert(message, context));
    endCompression(context);
    return events;
  }

  return (record, context) => {
    if ('$set' in record) return replace(asRecord(record.$set).messages, context);
    if ('$patch' in record) {
      endCompression(context);
      return [];
    }
    const from = asString(record.$rewindTo);
    // It can name a copy that `/compress` made, which is no event.
    if (from !== undefined) return [rewindEvent(from, { from, prompts: 1 })];
    return 'sessionId' in record && !('type' in record) ? replace(record.messages, context) : upsert(record, context);
  };
}

/** A message can be written first without its tokens, and then several times with them. */
function usageIn({ model, tokens }: JsonRecord, told: Set<string>): SessionEvent[] {
  const news = isRecord(tokens) ? 'tokens' : 'model';
  if (told.has(news)) return [];
  told.add(news).add('model');
  const { input, output, cached, thoughts, tool } = asRecord(tokens);
  return usageMark(model, { prompt: input, input: tool, output, reasoning: thoughts, cacheRead: cached });
}

const EDITORS = new Set(['replace', 'edit', 'write_file']);

/** Content is a string, one part, or a list of either. */
export const partsOf = (content: unknown): JsonRecord[] =>
  asRecords([content].flat().map((part) => (typeof part === 'string' ? { text: part } : part)));

/** What a participant saw of some content. A resume moves thoughts in among the parts. */
export function textOf(content: unknown): string {
  const texts = partsOf(content).map((part) => {
    if (part.thought) return '';
    const { mimeType, data } = asRecord(part.inlineData ?? part.fileData);
    if (typeof mimeType === 'string') return `\n${attachmentLine(mimeType, asString(data) ?? '')}\n`;
    return asString(part.text) ?? '';
  });
  return texts.join('');
}

/** What was typed: without the context that hooks add, or the files that `@path` pastes in. */
export function promptOf(message: JsonRecord): string {
  let text = textOf(message.displayContent) || textOf(message.content);
  for (let at = text.indexOf('<hook_context>'); at >= 0; at = text.indexOf('<hook_context>', at)) {
    const end = text.indexOf('</hook_context>', at);
    if (end < 0) break;
    text = text.slice(0, at) + text.slice(end + '</hook_context>'.length);
  }
  return text.split('--- Content from referenced files ---', 1).join('').trim();
}

function toolOf(call: JsonRecord, callId: string): NonNullable<SessionEvent['tool']> {
  const [name, args] = [asString(call.name) ?? 'unknown', asRecord(call.args)];
  const listed = name === 'read_many_files' ? (args.paths ?? args.include) : [];
  const paths = [args.file_path ?? args.absolute_path, listed].flat().filter((path) => typeof path === 'string');
  return {
    name,
    callId,
    ...(name === 'run_shell_command' && typeof args.command === 'string' ? { command: args.command } : {}),
    ...(paths.length > 0 ? { paths } : {}),
    ...(paths.length > 0 && EDITORS.has(name) ? { edits: true } : {}),
  };
}

export const callEvent = (call: JsonRecord, callId: string): SessionEvent => ({
  id: `${callId}:call`,
  role: 'assistant',
  type: 'tool_call',
  text: argumentsText(call.args),
  tool: toolOf(call, callId),
});

export function resultEvent(call: JsonRecord, callId: string, result: unknown): SessionEvent {
  const said = partsOf(result).map((part) => {
    if (!part.functionResponse) return textOf(part);
    const { response, parts } = asRecord(part.functionResponse);
    const { output, error } = asRecord(response);
    return (asString(output ?? error) ?? JSON.stringify(response ?? {})) + textOf(parts);
  });
  const text = unwrap(said.join('\n'));
  const tool = toolOf(call, callId);
  if (call.status === 'error' || call.status === 'cancelled') tool.failed = true;
  const ended = call.status === 'success' && tool.command !== undefined && !asRecord(call.args).is_background;
  const exitCode = ended ? exitCodeIn(text) : undefined;
  return {
    id: `${callId}:result`,
    role: 'tool',
    type: 'tool_result',
    text,
    tool: exitCode === undefined ? tool : { ...tool, exitCode },
  };
}

function withReply(result: SessionEvent, { name, args }: JsonRecord): SessionEvent[] {
  if (name === 'exit_plan_mode') return withRejection(result, PLAN_REJECTED);
  if (name !== 'ask_user') return [result];
  const answers = asRecord(parseRecord(Buffer.from(result.text))?.answers);
  return withAnswers(
    result,
    asRecords(asRecord(args).questions).map(({ question }, index) => ({ question, given: [answers[index]] })),
  );
}

function unwrap(output: string): string {
  // What follows the wrapper is a hook's.
  const end = output.startsWith('<untrusted_context>\n') ? output.lastIndexOf('\n</untrusted_context>') : -1;
  if (end >= 0) return output.slice('<untrusted_context>\n'.length, end);
  return output.endsWith('</hook_context>') ? output.slice(0, output.lastIndexOf('<hook_context>')).trimEnd() : output;
}

/** Only the lines that end the output are Gemini's. They name no code for a command that passed. */
function exitCodeIn(output: string): number | undefined {
  const footer = /(?:\n(?:Error|Exit Code|Signal|Background PIDs): .*)*\nProcess Group PGID: \S+$/.exec(
    output.slice(-2000),
  )?.[0];
  if (footer === undefined) return undefined;
  const code = [...footer.matchAll(/^Exit Code: (-?\d{1,10})$/gm)].at(-1)?.[1];
  if (code !== undefined) return Number(code);
  return /^(?:Error|Exit Code|Signal): /m.test(footer) ? undefined : 0;
}
