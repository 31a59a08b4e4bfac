import { argumentsText, attachmentLine } from '../content';
import type { RecordContext } from '../files';
import { asInteger, asRecord, asRecords, asString, isRecord, type JsonRecord } from '../json';
import { patchedPaths } from '../parsing';
import { withAnswers } from '../replies';
import type { SessionEvent } from '../session';

/** The visible text of a message or an output: a string, one part, or a list of parts. */
export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  const lines = asRecords(isRecord(content) ? [content] : content).map((part) => {
    const type = asString(part.type) ?? '';
    if (/reasoning|encrypted/.test(type)) return '';
    const media = /image|audio|file/i.exec(type)?.[0].toLowerCase();
    if (media) return mediaLine(part.image_url ?? part.imageUrl ?? part.file_data ?? part.data, media);
    const resource = asRecord(part.resource);
    if (resource.blob) return mediaLine(resource.blob, asString(resource.mimeType));
    return asString(part.text ?? resource.text ?? part.path) ?? '';
  });
  return lines.filter(Boolean).join('\n');
}

/** Stands in for a data URL or bare base64. */
export function mediaLine(data: unknown, kind = 'image'): string {
  const text = asString(data) ?? '';
  const [prefix = '', type = kind] = /^data:([\w/+.-]+);base64,/.exec(text) ?? [];
  return attachmentLine(type, text.slice(prefix.length));
}

/** The object that a string holds, or an empty one: arguments and outputs are only sometimes JSON. */
function objectIn(value: unknown): Record<string, unknown> {
  if (typeof value !== 'string' || !value.startsWith('{')) return asRecord(value);
  try {
    return asRecord(JSON.parse(value));
  } catch {
    return {};
  }
}

type Tool = NonNullable<SessionEvent['tool']>;

export interface Call {
  tool: Tool;
  input: string;
  /** What it asks the person. */
  questions?: JsonRecord[];
}

export interface Outcome {
  output: string;
  exitCode?: number;
  failed?: boolean;
}

const SHELL_TOOLS = new Set(['shell', 'shell_command', 'exec_command', 'local_shell', 'container.exec']);
const CHANGES = new Map<unknown, string>([
  ['add', 'Add'],
  ['delete', 'Delete'],
]);
const PATCH_REFUSED = /^(?:apply_patch verification failed|patch rejected|aborted)/;
const SHELL = /(?:^|[\\/])(?:(?:ba|z|da|k|fi)?sh|pwsh|powershell|cmd)(?:\.exe)?$/i;

/** The command as typed, without the shell that Codex wraps around it. */
function commandOf(value: unknown): string | undefined {
  if (!Array.isArray(value)) return asString(value);
  const words = value.filter((word) => typeof word === 'string');
  if (SHELL.test(words[0] ?? '') && /^(?:-l?c|-command|\/c)$/i.test(words.at(-2) ?? '')) return words.at(-1);
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}

const editing = (paths: string[]) => (paths.length > 0 ? { paths: [...new Set(paths)], edits: true as const } : {});
const reading = (paths: unknown[]) => {
  const named = paths.filter((path) => typeof path === 'string');
  return named.length > 0 ? { paths: named } : {};
};

/** A call as the model made it. */
function rawCall(payload: JsonRecord): Call {
  const given = payload.arguments ?? payload.input ?? payload.action;
  const args = objectIn(given);
  const input = argumentsText(Object.keys(args).length > 0 ? args : given);
  const name = asString(payload.name) ?? asString(payload.type)?.replace(/_call$/, '') ?? '';
  if (name === 'apply_patch') return { input, tool: { name, ...editing(patchedPaths(asString(args.input) ?? input)) } };
  if (name === 'request_user_input') return { input, tool: { name }, questions: asRecords(args.questions) };
  if (SHELL_TOOLS.has(name)) {
    const command = commandOf(args.cmd ?? args.command);
    const patch = command && /\bapply_patch\b/.test(command) ? command : '';
    return { input, tool: { name, ...(command ? { command } : {}), ...editing(patchedPaths(patch)) } };
  }
  const server = /^mcp__.+/.exec(asString(payload.namespace) ?? '')?.[0].replace(/__$/, '');
  return { input, tool: { name: server ? `${server}__${name}` : name, ...reading([args.path]) } };
}

/** An output as the model got it. */
function rawOutcome(payload: JsonRecord, tool: Tool): Outcome {
  const outcome = unframed(payload, tool);
  const failed = tool.name === 'apply_patch' && (!!outcome.exitCode || PATCH_REFUSED.test(outcome.output));
  return { ...outcome, failed };
}

/** Only the frame that Codex puts around a command's output can give an exit code. */
function unframed(payload: JsonRecord, tool: Tool): Outcome {
  if (payload.type === 'tool_search_output')
    return {
      output: asRecords(payload.tools)
        .flatMap(({ name }) => asString(name) ?? [])
        .join('\n'),
    };
  const output = textOf(asRecord(payload.output).content ?? payload.output);
  if (!SHELL_TOOLS.has(tool.name) && tool.name !== 'apply_patch' && tool.name !== 'write_stdin') return { output };
  const wrapped = objectIn(output);
  if (typeof wrapped.output === 'string')
    return { output: wrapped.output, exitCode: asInteger(asRecord(wrapped.metadata).exit_code) };
  const frame = /^(?:Chunk ID|Exit code|Wall time): [^]{0,400}?\nOutput:\n?/.exec(output)?.[0] ?? '';
  const code = /^(?:Exit code:|Process exited with code) (-?\d{1,10})$/m.exec(frame)?.[1];
  return code === undefined ? { output } : { output: output.slice(frame.length), exitCode: Number(code) };
}

const streams = ({ stdout, stderr }: JsonRecord) => [stdout, stderr].map(textOf).filter(Boolean).join('\n');

function command(item: JsonRecord): Call & Outcome {
  const typed = commandOf(item.command) ?? '';
  const read = asRecords(item.parsed_cmd).filter(({ type }) => type === 'read');
  const ran = item.status !== 'declined' && item.status !== 'in_progress';
  return {
    tool: { name: 'exec_command', command: typed, ...reading(read.map(({ path }) => path)) },
    input: argumentsText({ cmd: typed }),
    output: asString(item.aggregated_output) ?? streams(item),
    exitCode: ran ? asInteger(item.exit_code) : undefined,
  };
}

function fileChange(item: JsonRecord): Call & Outcome {
  const changes = Object.entries(asRecord(item.changes)).map(([path, change]) => [path, asRecord(change)] as const);
  const paths = changes.flatMap(([path, { move_path: to }]) => (typeof to === 'string' ? [path, to] : [path]));
  const diffs = changes.map(
    ([path, change]) =>
      `*** ${CHANGES.get(change.type) ?? 'Update'} File: ${path}\n${textOf(change.unified_diff ?? change.content)}`,
  );
  return {
    tool: { name: 'apply_patch', ...editing(paths) },
    input: diffs.join('\n'),
    output: streams(item) || textOf(item.status),
    failed: item.success === false || item.status === 'failed' || item.status === 'declined',
  };
}

function mcp(item: JsonRecord): Call & Outcome {
  const call = asRecord(item.invocation ?? item);
  const result = asRecord(item.result);
  const { content, structuredContent } = asRecord(result.Ok ?? result);
  const failure = textOf(result.Err ?? asRecord(item.error).message);
  return {
    tool: { name: `mcp__${textOf(call.server)}__${textOf(call.tool)}` },
    input: argumentsText(call.arguments),
    output: failure || textOf(content) || (structuredContent ? JSON.stringify(structuredContent) : ''),
  };
}

const search = (item: JsonRecord): Call & Outcome => ({
  tool: { name: item.action ? 'web_search' : (asString(item.kind) ?? 'web_search') },
  input: argumentsText(item.action ?? { query: item.query }),
  output: asRecords(item.results)
    .map(({ title, url, snippet }) => [title, url, snippet].map(textOf).filter(Boolean).join('\n'))
    .join('\n\n'),
});

const dynamic = (item: JsonRecord): Call & Outcome => ({
  tool: { name: textOf(item.tool) },
  input: argumentsText(item.arguments),
  output: textOf(item.content_items) || textOf(item.error),
});

const viewImage = ({ path }: JsonRecord): Call & Outcome => ({
  tool: { name: 'view_image', ...reading([path]) },
  input: argumentsText({ path }),
  output: mediaLine(''),
});

const drawImage = (item: JsonRecord): Call & Outcome => ({
  tool: { name: 'image_generation' },
  input: argumentsText({ prompt: textOf(item.revised_prompt) }),
  output: mediaLine(item.result),
});

/** Records that hold a whole call with its outcome: items, and the events that preceded them. */
export const FINISHED_CALLS = new Map([
  ['CommandExecution', command],
  ['exec_command_end', command],
  ['FileChange', fileChange],
  ['patch_apply_end', fileChange],
  ['McpToolCall', mcp],
  ['mcp_tool_call_end', mcp],
  ['WebSearch', search],
  ['Extension', search],
  ['web_search_end', search],
  ['web_search_call', search],
  ['DynamicToolCall', dynamic],
  ['dynamic_tool_call_response', dynamic],
  ['ImageView', viewImage],
  ['view_image_tool_call', viewImage],
  ['ImageGeneration', drawImage],
  ['image_generation_end', drawImage],
  ['image_generation_call', drawImage],
]);

function withReply(result: SessionEvent, { questions }: Call): SessionEvent[] {
  if (!questions) return [result];
  const answers = asRecord(objectIn(result.text).answers);
  return withAnswers(
    result,
    questions.map(({ id, question, isSecret }) => {
      const given = [asRecord(answers[textOf(id)]).answers].flat().map(textOf);
      return {
        question,
        given: given.map((text) => (isSecret && text ? '[hidden]' : text.replace(/^user_note: /, ''))),
      };
    }),
  );
}

interface OpenCall extends Call {
  /** A code-mode script whose work shows as items. It is told only if it fails. */
  hidden: boolean;
  /** Some tool of the script has an item, so its output would be a repeat. */
  echoes: boolean;
}

/** How many settled calls wait for a second account of themselves. */
const MAX_SETTLED = 64;
const HAS_ITEM = /^(?:exec_command|shell_command|write_stdin|apply_patch|view_image|mcp__.+|web__.+)$/;

/** Codex can record a call three times (the call, an item, the output). This tells each call and result once. */
export function callLedger(hasItems: boolean) {
  const open = new Map<string, OpenCall>();
  const settled = new Set<string>();

  const callEvent = (callId: string, { tool, input }: Call): SessionEvent => ({
    id: `${callId}:call`,
    role: 'assistant',
    type: 'tool_call',
    text: input,
    tool: { ...tool, callId },
  });
  const resultEvent = (
    callId: string,
    { tool }: Call,
    { output, exitCode, failed }: Outcome,
    as = 'result',
  ): SessionEvent => ({
    id: `${callId}:${as}`,
    role: 'tool',
    type: 'tool_result',
    text: output,
    tool: { ...tool, callId, ...(exitCode === undefined ? {} : { exitCode }), ...(failed && { failed }) },
  });
  const forget = (id: string, context: RecordContext) => {
    context.release(`settled ${id}`);
    return settled.delete(id);
  };
  const settle = (id: string, context: RecordContext) => {
    open.delete(id);
    context.release(`open ${id}`);
    // The calls inside a script have no second account.
    if (id.startsWith('exec-')) return;
    settled.add(id);
    context.retain(`settled ${id}`);
    if (settled.size > MAX_SETTLED) forget(settled.values().next().value ?? '', context);
  };

  return {
    called(id: string, payload: JsonRecord, context: RecordContext): SessionEvent[] {
      const call = { ...rawCall(payload), hidden: false, echoes: false };
      if (call.tool.name === 'exec') {
        const used = [...new Set([...call.input.matchAll(/\btools\.(\w+)\(/g)].map(([, name = '']) => name))];
        call.echoes = hasItems && used.some((name) => HAS_ITEM.test(name));
        call.hidden = call.echoes && used.every((name) => HAS_ITEM.test(name));
        if (used.join() === 'update_plan') call.tool.name = 'update_plan';
      }
      open.set(id, call);
      context.retain(`open ${id}`);
      return call.hidden ? [] : [callEvent(id, call)];
    },

    answered(id: string, payload: JsonRecord, context: RecordContext): SessionEvent[] {
      if (forget(id, context)) return [];
      const call = open.get(id) ?? { tool: { name: 'unknown' }, input: '', hidden: false, echoes: false };
      const outcome = rawOutcome(payload, call.tool);
      // The command outlives the call, and its item may come much later.
      if (call.tool.command !== undefined && outcome.exitCode === undefined)
        return [resultEvent(id, call, outcome, 'output')];
      settle(id, context);
      if (call.echoes) forget(id, context);
      const fine = call.echoes ? /^Script (?:completed|running)/.exec(outcome.output) : null;
      if (fine) return call.hidden ? [] : [resultEvent(id, call, { output: fine[0] })];
      return [...(call.hidden ? [callEvent(id, call)] : []), ...withReply(resultEvent(id, call, outcome), call)];
    },

    finished(id: string, item: Call & Outcome, context: RecordContext): SessionEvent[] {
      if (forget(id, context)) return [];
      const call = open.get(id);
      settle(id, context);
      return call ? [resultEvent(id, call, item)] : [callEvent(id, item), resultEvent(id, item, item)];
    },

    /** Every account of a settled call precedes the next prompt. */
    newTurn(context: RecordContext): void {
      for (const id of settled) forget(id, context);
    },
  };
}
