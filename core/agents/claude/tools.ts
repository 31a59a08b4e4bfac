import { argumentsText } from '../content';
import { asId, asRecord, asString, type JsonRecord } from '../json';
import type { Tool } from '../open-calls';
import { blocksOf, blockText, withoutInjected, type Part } from './text';

const SHELLS = /^(?:bash|powershell)$/i;
const EDITORS = new Set(['Edit', 'MultiEdit', 'Write', 'NotebookEdit']);

export function toolCall(block: JsonRecord): Part & { tool: Tool } {
  const name = asString(block.name) ?? 'unknown';
  const input = asRecord(block.input);
  const tool: Tool = { name, callId: asId(block.id) };
  if (SHELLS.test(name)) tool.command = asString(input.command);
  // Elsewhere `path` is a folder to search, or anything at all. One with an extension is taken for a file.
  const path = asString(input.file_path ?? input.notebook_path) ?? /^.*\.\w+$/.exec(asString(input.path) ?? '')?.[0];
  if (path) tool.paths = [path];
  if (path && EDITORS.has(name)) tool.edits = true;
  return { role: 'assistant', type: 'tool_call', text: tool.command ?? argumentsText(block.input), tool };
}

/** `record.toolUseResult` is the structured twin of the text that the model got. */
export function toolResult(block: JsonRecord, record: JsonRecord, tool: Tool): Part {
  const twin = asRecord(record.toolUseResult);
  const texts = blocksOf(block.content).map((each) => blockText(each) ?? argumentsText(each));
  let text = withoutInjected(texts.join('\n'), ['system-reminder']);
  if (SHELLS.test(tool.name)) tool.exitCode = exitCode(block, text, { ...record, ...twin });
  else if (block.is_error === true) tool.failed = true;
  if (text.startsWith('<persisted-output>') && typeof twin.stdout === 'string') {
    // The twin has much more than the preview. The file with the rest is named, never opened.
    const [, whereabouts] = text.split('\n', 2);
    text = [twin.stdout, asString(twin.stderr), whereabouts && `[${whereabouts}]`].filter(Boolean).join('\n');
  }
  return { role: 'tool', type: 'tool_result', text, tool };
}

function exitCode(block: JsonRecord, text: string, facts: JsonRecord): number | undefined {
  if (block.is_error === true) {
    const code = /^(?:Error: )?Exit code (\d{1,10})(?:\n|$)/.exec(text)?.[1];
    return code === undefined ? undefined : Number(code);
  }
  // A `grep` without a match is no error either, and a command in the background has not ended.
  const isOpen = facts.returnCodeInterpretation ?? facts.exitMeaning ?? facts.backgroundTaskId ?? facts.shellId;
  return facts.interrupted === false && !isOpen && !/^Command (?:is )?running in (?:the )?background/.test(text)
    ? 0
    : undefined;
}
