import { argumentsText, attachmentLine } from '../content';
import { asId, asRecord, asString, isRecord, parseRecord, type JsonRecord } from '../json';
import { patchedPaths, type Tool } from '../parsing';
import { withAnswers } from '../replies';
import type { SessionEvent } from '../session';

const SHELL = 'run_commands';
/** Its call is the turn's answer. */
const SUBMIT = 'submit_and_exit';

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : value === undefined ? [] : [value]);
const decoded = (value: unknown): unknown => (typeof value === 'string' && parseRecord(Buffer.from(value))) || value;

/** Its tools take one item or many, under any of several names or under none. */
function itemsOf(input: unknown, names: string[]): unknown[] {
  const given = names.map((name) => asRecord(input)[name]).find((value) => value !== undefined);
  return listOf(given ?? input);
}

function commandOf(item: unknown): string {
  const { command, cmd, args } = asRecord(item);
  const words = listOf(args)
    .map(String)
    .map((word) => (/^[\w./=:-]+$/.test(word) ? word : JSON.stringify(word)));
  return asString(item) ?? [asString(command ?? cmd) ?? '', ...words].join(' ');
}

function pathsOf(name: string, input: unknown): string[] {
  if (name === 'apply_patch') return patchedPaths(asString(asRecord(input).input ?? input) ?? '');
  if (name !== 'editor' && name !== 'read_files') return [];
  return itemsOf(input, ['files', 'file_paths', 'paths']).flatMap((item) => {
    const { path, file_path, filePath } = asRecord(item);
    return asString(path ?? file_path ?? filePath ?? item) ?? [];
  });
}

function outputText(output: unknown): string {
  if (Array.isArray(output)) return output.map(outputText).join('\n');
  if (!isRecord(output)) return argumentsText(output);
  const { type, mediaType, mimeType, data, text, result, error, content } = output;
  if (type === 'image') return attachmentLine(asString(mediaType ?? mimeType), asString(data));
  return outputText(result || error || text || content || ('success' in output ? '' : JSON.stringify(output)));
}

function exitCodeOf({ success, result, error }: JsonRecord): number | undefined {
  if (success === true) return asString(result)?.includes('[Command is still running.') ? undefined : 0;
  const stated = /^Command exited with code (\d{1,10})$/.exec(asString(error) ?? '')?.[1];
  return stated === undefined ? undefined : Number(stated);
}

/** One call can run several commands, each with its own outcome, so each is told as a call of its own. */
export function toolReader() {
  const open = new Map<unknown, { tools: Tool[]; question: unknown }>();

  function call(id: string, block: JsonRecord): SessionEvent[] {
    const [name, input] = [asString(block.name) ?? 'unknown', decoded(block.input)];
    const { summary, question } = asRecord(input);
    const callId = asId(block.id) ?? id;
    if (name === SUBMIT) {
      open.set(block.id, { tools: [], question });
      return typeof summary === 'string' ? [{ id, role: 'assistant', type: 'message', text: summary }] : [];
    }
    const paths = pathsOf(name, input);
    const tools: Tool[] =
      name === SHELL
        ? itemsOf(input, ['commands']).map((item, at) => ({
            name,
            callId: `${callId}-${at}`,
            command: commandOf(item),
          }))
        : [{ name, callId, ...(paths.length > 0 && { paths, ...(name !== 'read_files' && { edits: true }) }) }];
    open.set(block.id, { tools, question });
    const given = isRecord(input) ? Object.entries(input).filter(([key]) => key !== 'systemPrompt') : undefined;
    const text = argumentsText(given ? Object.fromEntries(given) : input);
    return tools.map((tool, at) => ({
      id: `${id}:${at}`,
      role: 'assistant',
      type: 'tool_call',
      text: tool.command ?? text,
      tool,
    }));
  }

  function result(id: string, block: JsonRecord): SessionEvent[] {
    const unpaired: Tool[] = [{ name: asString(block.name) ?? 'unknown' }];
    const { tools, question } = open.get(block.tool_use_id) ?? { tools: unpaired, question: undefined };
    const whole = decoded(block.content);
    return tools.flatMap(({ name, callId, command, paths }, at) => {
      const output = name === SHELL && Array.isArray(whole) ? (whole[at] as unknown) : whole;
      const tool: Tool = { name, callId, command, paths };
      if (name === SHELL) tool.exitCode = exitCodeOf(asRecord(output));
      if (tool.exitCode === undefined && (block.is_error === true || asRecord(output).success === false))
        tool.failed = true;
      const event: SessionEvent = {
        id: `${id}:${at}`,
        role: 'tool',
        type: 'tool_result',
        text: outputText(output),
        tool,
      };
      return name === 'ask_question' && !tool.failed ? withAnswers(event, [{ question, given: [event.text] }]) : event;
    });
  }

  return { call, result };
}
