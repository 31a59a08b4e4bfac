import { argumentsText, attachmentLine } from '../content';
import { asRecord, asRecords, asString, type JsonRecord } from '../json';
import type { SessionEvent } from '../session';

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
