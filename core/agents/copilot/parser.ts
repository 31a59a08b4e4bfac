import { shortHash } from '../../platform/hash';
import { argumentsText, attachmentLine } from '../content';
import type { RecordContext, RecordParser } from '../files';
import {
  asId,
  asInteger,
  asRecord,
  asRecords,
  asString,
  asTime,
  isRecord,
  parseRecord,
  type JsonRecord,
} from '../json';
import { openCalls, patchedPaths, type Tool } from '../parsing';
import { countUnknown } from '../profile';
import { withAnswers, withRejection } from '../replies';
import type { SessionEvent } from '../session';
import { usageIn } from './usage';

type Part = Pick<SessionEvent, 'role' | 'type' | 'text' | 'tool'>;

/** Reasoning, system prompts, copies of the conversation, and the harness's notes to itself. */
const BOOKKEEPING =
  /^(?:(?:session|model|hook|subagent|permission|skill|external_tool)\..*|system\.message|assistant\.(?:turn_\w+|reasoning\w*|intent|usage|\w+_delta|message_start)|tool\.(?:execution_(?:progress|partial_result)|user_requested))$/;
const SHELLS = /^(?:bash|shell|powershell|local_shell|run_in_terminal)$/;
const EDITORS =
  /^(?:edit|create|write|str_replace|insert|apply_patch|create_file|insert_edit_into_file|(?:multi_)?replace_string_in_file|edit_notebook_file)$/;
const REJECTION = /^(The user rejected this tool call\.) User feedback: ([^]*)$/;
const ANSWER = /^User (?:selected|responded):\s([^]*)$/;

export function copilotParser(): RecordParser {
  const calls = openCalls();
  const questions = new Map<string | undefined, unknown>();

  function withReply(event: SessionEvent): SessionEvent[] {
    const { type, tool, text } = event;
    if (type !== 'tool_result') return [event];
    if (tool?.failed) return withRejection(event, REJECTION);
    if (tool?.name !== 'ask_user') return [event];
    return withAnswers(event, [{ question: questions.get(tool.callId), given: [ANSWER.exec(text)?.[1]] }]);
  }

  function partOf(type: unknown, data: JsonRecord, context: RecordContext): Part | undefined {
    const said = (role: Part['role'], text: unknown, kind: Part['type'] = 'message'): Part | undefined =>
      typeof text === 'string' && text.trim() !== '' ? { role, type: kind, text } : undefined;
    switch (type) {
      case 'user.message':
        if (typeof data.content !== 'string') break;
        return said(isTyped(data, context) ? 'user' : 'system', [data.content, ...attachments(data)].join('\n'));
      case 'assistant.message':
        if (typeof data.content !== 'string' && !data.toolRequests) break;
        return said('assistant', data.content);
      case 'tool.execution_start': {
        const input =
          typeof data.arguments === 'string'
            ? (parseRecord(Buffer.from(data.arguments)) ?? data.arguments)
            : data.arguments;
        const tool = calls.open(describeCall(data, input), context);
        if (tool.name === 'ask_user') questions.set(tool.callId, asRecord(input).question ?? asRecord(input).message);
        return { role: 'assistant', type: 'tool_call', text: tool.command ?? argumentsText(input), tool };
      }
      case 'tool.execution_complete':
        return toolResult(data, calls.close(asId(data.toolCallId), context));
      case 'hook.end': {
        const { decision, reason } = asRecord(data.output);
        if (decision === 'block' && typeof reason === 'string') context.memory.blocked = digest(reason);
        return undefined;
      }
      case 'session.compaction_complete':
        return said('system', data.summaryContent, 'summary');
      case 'session.info':
        return data.infoType === 'rewind' ? said('system', data.message, 'rewind') : undefined;
      case 'session.error':
        return said('system', data.message);
      case 'system.notification':
        return said('system', data.content);
      case 'abort':
        return said('system', `Interrupted: ${asString(data.reason) ?? 'no reason given'}`);
      default:
        if (BOOKKEEPING.test(asString(type) ?? '')) return undefined;
    }
    countUnknown(context.tally, type);
    return undefined;
  }

  function eventsOf(record: JsonRecord, subagent: string | undefined, context: RecordContext): SessionEvent[] {
    const data = asRecord(record.data);
    const part = partOf(record.type, data, context);
    if (!part) return [];
    if (subagent !== undefined && part.role === 'user') part.role = 'system';
    const event = { id: asId(record.id) ?? `byte@${context.offset}`, at: asTime(record.timestamp), ...part, subagent };
    // What a rewind took back is gone from the file, but a Point may have it.
    if (part.type === 'rewind') return [{ ...event, undoes: { after: asString(context.memory.last) ?? '' } }];
    if (part.role === 'user' && data.delivery === 'steering') return told([{ ...event, midTurn: 'steering' }], context);
    return told(withReply(event), context);
  }

  return (record, context) => {
    const data = asRecord(record.data);
    const subagent =
      asId(record.agentId) ?? (data.parentToolCallId ? (asId(data.parentToolCallId) ?? 'subagent') : undefined);
    return [...eventsOf(record, subagent, context), ...usageIn(record.type, data, context.memory, subagent)];
  };
}

function told(events: SessionEvent[], { memory, replayed }: RecordContext): SessionEvent[] {
  if (!replayed) memory.last = events.at(-1)?.id;
  return events;
}

const digest = (text: string) => shortHash(text.trim(), 12);

/** The reason for a blocked stop comes back as a message, like one that the user queued. */
function isTyped({ content, source, isAutopilotContinuation }: JsonRecord, { memory }: RecordContext): boolean {
  if (memory.blocked !== undefined && memory.blocked === digest(asString(content) ?? '')) {
    delete memory.blocked;
    return false;
  }
  return isAutopilotContinuation !== true && (asString(source) ?? 'user') === 'user';
}

function attachments(data: JsonRecord): string[] {
  return asRecords(data.attachments).map((each) =>
    attachmentLine(asString(each.mimeType ?? each.path ?? each.displayName ?? each.type), asString(each.data)),
  );
}

function describeCall(data: JsonRecord, input: unknown): Tool {
  const name = asString(data.toolName) ?? 'unknown';
  const fields = asRecord(input);
  const tool: Tool = { name, callId: asId(data.toolCallId) };
  if (SHELLS.test(name)) tool.command = asString(fields.command);
  const edits = EDITORS.test(name) || (name === 'str_replace_editor' && fields.command !== 'view');
  const patch = name === 'apply_patch' ? asString(isRecord(input) ? (input.input ?? input.patch) : input) : undefined;
  const paths = [
    ...[fields, ...asRecords(fields.replacements)].map(({ path, filePath }) => asString(filePath ?? path)),
    ...patchedPaths(patch ?? ''),
  ].flatMap((path) => (path && (!/^(?:grep|glob|rg|list_dir)$/.test(name) || /\.\w+$/.test(path)) ? [path] : []));
  if (paths.length > 0) tool.paths = [...new Set(paths)];
  if (paths.length > 0 && edits) tool.edits = true;
  return tool;
}

function toolResult(data: JsonRecord, tool: Tool): Part {
  const result = asRecord(data.result);
  const error = asString(data.error) ?? asString(asRecord(data.error).message);
  const files = asRecords(result.binaryResultsForLlm).map((each) =>
    attachmentLine(asString(each.mimeType), asString(each.data)),
  );
  const text = [asString(result.content), ...files, error].filter(Boolean).join('\n');
  // `success` says only that the tool ran. Older versions give the code in the last line alone.
  const stated = SHELLS.test(tool.name)
    ? /<(?:exited|shellId: \S+ completed) with exit code (\d{1,10})>\s*$/.exec(text.slice(-200))
    : null;
  tool.exitCode = asInteger(asRecord(data.shellExecution).exitCode) ?? (stated ? Number(stated[1]) : undefined);
  if (data.success === false) tool.failed = true;
  return { role: 'tool', type: 'tool_result', text: text || (data.success === false ? 'The tool failed.' : ''), tool };
}
