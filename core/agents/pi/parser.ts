import { argumentsText, attachmentLine } from '../content';
import type { RecordContext, RecordParser } from '../files';
import { asId, asInteger, asRecord, asRecords, asString, asTime, type JsonRecord } from '../json';
import { openCalls, type Tool } from '../parsing';
import { countUnknown } from '../profile';
import { isPrompt, type SessionEvent } from '../session';
import { modelName, usageMark } from '../usage';
import { notePrompt, stepTo } from './tree';

type Part = Omit<SessionEvent, 'id'>;

const BOOKKEEPING = /^(?:session|session_info|model_change|thinking_level_change|usage|context_edit|custom|label)$/;
const SHELLS = /^(?:bash|powershell)$/;
const SKILL = /^<skill name="([^"]+)" location="[^"]+">\n[^]*?\n<\/skill>(?:\n\n|$)/;

function textOf(content: unknown): string {
  const shown = asRecords(content).flatMap(({ type, text, mimeType, data }) => {
    if (type === 'image') return attachmentLine(asString(mimeType), asString(data));
    return type === 'text' ? (asString(text) ?? []) : [];
  });
  return asString(content) ?? shown.join('\n');
}

/** A skill's command is stored with the whole skill in its place. */
export const typedText = (content: unknown): string => textOf(content).replace(SKILL, '/skill:$1 ').trim();

const said = (role: Part['role'], text: string | undefined, type: Part['type'] = 'message'): Part[] =>
  text?.trim() ? [{ role, type, text }] : [];

/** Some providers' ids are two, joined by a bar. */
const callIdOf = (id: unknown) => asId(asString(id)?.replace(/\W/g, '_').slice(0, 128));

export function piParser(): RecordParser {
  const calls = openCalls();

  function answer({ content, stopReason, errorMessage }: JsonRecord, context: RecordContext): Part[] {
    const text = said('assistant', textOf(content));
    // The calls of an answer that broke off are never run.
    if (stopReason === 'aborted') return [...text, ...said('system', 'Interrupted.')];
    if (stopReason === 'error') return [...text, ...said('system', asString(errorMessage))];
    const made = asRecords(content).filter(({ type }) => type === 'toolCall');
    return [...text, ...made.map((block) => callOf(block, calls.open(toolOf(block), context)))];
  }

  function messageParts(message: JsonRecord, context: RecordContext): Part[] {
    switch (message.role) {
      case 'user': {
        // It is dated when typed, and waits for the calls that are under way.
        const steers = (asInteger(message.timestamp) ?? Infinity) <= (asInteger(context.memory.resultAt) ?? 0);
        return said('user', typedText(message.content)).map((part) =>
          steers ? { ...part, midTurn: 'steering' } : part,
        );
      }
      case 'assistant':
        return answer(message, context);
      case 'toolResult': {
        const tool = calls.close(callIdOf(message.toolCallId), context);
        return [...nestedParts(message), resultOf(message, { ...tool, name: asString(message.toolName) ?? tool.name })];
      }
      case 'bashExecution':
        return ownCommand(message);
      case 'custom':
      case 'hookMessage':
        return notice(message);
      case 'system':
        return [];
      default:
        countUnknown(context.tally, message.role);
        return [];
    }
  }

  function partsOf(entry: JsonRecord, context: RecordContext): Part[] {
    const { type } = entry;
    if (type === 'message') return messageParts(asRecord(entry.message), context);
    if (type === 'custom_message') return notice(entry);
    if (type === 'compaction') return said('system', asString(entry.summary), 'summary');
    if (type === 'branch_summary') return said('system', asString(entry.summary));
    if (!BOOKKEEPING.test(asString(type) ?? '')) countUnknown(context.tally, type);
    return [];
  }

  return (entry, context) => {
    const [id, at] = [asId(entry.id) ?? `byte@${context.offset}`, asTime(entry.timestamp)];
    // The last event has the entry's id, by which a rewind names what stays.
    const events = partsOf(entry, context).map((part, index, { length }) => ({
      id: index === length - 1 ? id : `${id}:${index}`,
      at,
      ...part,
    }));
    if (context.replayed) return [];
    const { memory } = context;
    const message = asRecord(entry.message);
    const rewind = stepTo(entry, context);
    if (events.some((event) => event.id === id && isPrompt(event))) notePrompt(entry, memory);
    if (message.role === 'toolResult') memory.resultAt = Date.parse(at ?? '') || undefined;
    if (message.role === 'assistant') Object.assign(memory, { resultAt: undefined, model: modelName(message.model) });
    return [...(rewind ? [{ ...rewind, at }] : []), ...events, ...tokensIn(entry, memory)];
  };
}

/** A summary names no model, and is written by the one in use. What a tool spent is its subagent's. */
function tokensIn(entry: JsonRecord, memory: JsonRecord): SessionEvent[] {
  const { usage, model, role, toolName } = entry.type === 'message' ? asRecord(entry.message) : entry;
  if (usage === undefined) return role === 'assistant' ? usageMark(model) : [];
  const { input, output, cacheRead, cacheWrite } = asRecord(usage);
  const counts = { input, output, cacheRead, cacheWrite };
  return role === 'toolResult'
    ? usageMark('', counts, asId(toolName) ?? 'tool')
    : usageMark(model ?? memory.model, counts);
}

/** An extension's message that is not displayed is context for the model alone. */
const notice = ({ display, content }: JsonRecord): Part[] => (display === true ? said('system', textOf(content)) : []);

function toolOf(call: JsonRecord): Tool {
  const name = asString(call.name) ?? 'unknown';
  const { command, path } = asRecord(call.arguments);
  const tool: Tool = { name, callId: callIdOf(call.id) };
  if (SHELLS.test(name)) tool.command = asString(command);
  if (typeof path !== 'string' || (/^(?:grep|find|ls)$/.test(name) && !/\.\w+$/.test(path))) return tool;
  return { ...tool, paths: [path.replace(/^@/, '')], ...(/^(?:edit|write)$/.test(name) && { edits: true }) };
}

const callOf = (call: JsonRecord, tool: Tool): Part => ({
  role: 'assistant',
  type: 'tool_call',
  text: tool.command ?? argumentsText(call.arguments),
  tool,
});

function resultOf({ content, isError }: JsonRecord, tool: Tool): Part {
  const text = textOf(content);
  if (SHELLS.test(tool.name)) {
    const stated = /(?:^|\n)Command exited with code (\d{1,10})$/.exec(text.slice(-100))?.[1];
    tool.exitCode = isError === false ? 0 : stated === undefined ? undefined : Number(stated);
  }
  if (isError === true && tool.exitCode === undefined) tool.failed = true;
  return { role: 'tool', type: 'tool_result', text, tool };
}

/** The calls that a script made are listed with its result, without their output. */
function nestedParts({ nestedCalls }: JsonRecord): Part[] {
  return asRecords(asRecord(nestedCalls).calls).flatMap((call) => {
    const tool = toolOf(call);
    const { name, callId, command, paths } = tool;
    const ended: Tool = { name, callId, command, paths, ...(call.status !== 'ok' && { failed: true }) };
    return [callOf(call, tool), { role: 'tool', type: 'tool_result', text: asString(call.error) ?? '', tool: ended }];
  });
}

/** What the user ran with `!`. With `!!` they kept it from the model, and so from a Point. */
function ownCommand({ command, output, excludeFromContext }: JsonRecord): Part[] {
  if (typeof command !== 'string' || excludeFromContext === true) return [];
  return [
    { role: 'user', type: 'message', text: `!${command}` },
    { role: 'tool', type: 'tool_result', text: asString(output) ?? '', tool: { name: 'bash', command } },
  ];
}
