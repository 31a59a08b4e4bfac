import { stripVTControlCharacters } from 'node:util';
import { argumentsText, attachmentLine } from '../content';
import { asInteger, asRecord, asRecords, asString, parseRecord, type JsonRecord } from '../json';
import { patchedPaths } from '../patches';
import type { SessionEvent } from '../session';

/** A call as the model made it, which the chat extension keeps beside what the editor shows. */
export interface ModelCall {
  name?: string;
  input?: string;
  output: string;
}

/** Not confirmed in older chats; denied and skipped in newer ones. */
const REFUSALS = new Set<unknown>([false, 0, 5]);
const EDITS = /edit|replace_?string|patch|create_?file/i;

export const markdownOf = (value: unknown): string => asString(value) ?? asString(asRecord(value).value) ?? '';

export function pathOf(value: unknown): string | undefined {
  const { fsPath, path } = asRecord(asRecord(value).uri ?? value);
  return asString(fsPath) ?? asString(path)?.replace(/^\/(?=[a-z]:)/i, '');
}

/** Pairs invocations with the model's calls: by id, or in older chats, whose ids differ, by order. */
export function modelCalls(invocations: JsonRecord[], metadata: JsonRecord): Map<JsonRecord, ModelCall> {
  const calls = asRecords(metadata.toolCallRounds).flatMap(({ toolCalls }) => asRecords(toolCalls));
  const byId = new Map(calls.map((call) => [asString(call.id)?.split('__vscode')[0], call]));
  const own = invocations.filter((part) => !part.subAgentInvocationId);
  const pairs = new Map<JsonRecord, ModelCall>();
  for (const [index, part] of own.entries()) {
    const call =
      byId.get(asString(part.toolCallId)?.split('__vscode')[0]) ??
      (own.length === calls.length ? calls[index] : undefined);
    if (!call) continue;
    const { content } = asRecord(asRecord(metadata.toolCallResults)[asString(call.id) ?? '']);
    const output = asRecords(content).map(({ value, mimeType }) =>
      typeof mimeType === 'string' ? attachmentLine(mimeType, '') : (asString(value) ?? treeText(asRecord(value).node)),
    );
    pairs.set(part, { name: asString(call.name), input: asString(call.arguments), output: output.join('\n') });
  }
  return pairs;
}

/** Results are kept as the tree that the prompt was rendered from. */
function treeText(node: unknown): string {
  const { text, children } = asRecord(node);
  return asString(text) ?? asRecords(children).map(treeText).join('');
}

export function invocationEvents(part: JsonRecord, callId: string, call?: ModelCall): [SessionEvent, SessionEvent] {
  const [data, details] = [asRecord(part.toolSpecificData), asRecord(part.resultDetails)];
  const line = asRecord(data.commandLine);
  const command = asString(line.userEdited ?? line.original ?? data.command);
  const given = data.rawInput ?? data.todoList ?? (command === undefined ? data.prompt : { command });
  const input = call?.input ?? asString(details.input ?? given) ?? (given ? JSON.stringify(given) : undefined);
  const name = call?.name ?? asString(part.toolId) ?? 'unknown';

  const args = (input && parseRecord(Buffer.from(input))) || {};
  const named = [args, ...asRecords(args.replacements)].flatMap(({ filePath }) => asString(filePath) ?? []);
  const linked = Object.values(asRecord(asRecord(part.invocationMessage).uris)).flatMap((uri) => pathOf(uri) ?? []);
  const patched = patchedPaths(asString(args.input) ?? '');
  const paths = [...new Set(named.length + patched.length > 0 ? [...named, ...patched] : linked)];
  const tool = {
    name,
    callId,
    ...(command === undefined ? {} : { command }),
    ...(paths.length > 0 ? { paths } : {}),
    ...(paths.length > 0 && EDITS.test(name) ? { edits: true as const } : {}),
  };

  const shown = asRecords(details.output).map(({ value, isText, mimeType }) =>
    typeof mimeType === 'string' && !isText ? attachmentLine(mimeType, markdownOf(value)) : markdownOf(value),
  );
  const terminal = stripVTControlCharacters(markdownOf(asRecord(data.terminalCommandOutput).text));
  const output =
    terminal || call?.output || shown.join('\n') || markdownOf(data.result) || markdownOf(part.pastTenseMessage);
  const exitCode = asInteger(asRecord(data.terminalCommandState).exitCode);
  const failed = details.isError === true || REFUSALS.has(asRecord(part.isConfirmed).type ?? part.isConfirmed);
  const text = Object.keys(args).length > 0 ? argumentsText(args) : (input ?? markdownOf(part.invocationMessage));
  return [
    { id: `${callId}:call`, role: 'assistant', type: 'tool_call', text, tool },
    {
      id: `${callId}:result`,
      role: 'tool',
      type: 'tool_result',
      text: output,
      tool: { ...tool, ...(exitCode === undefined ? {} : { exitCode }), ...(failed && { failed }) },
    },
  ];
}
