import { stripVTControlCharacters } from 'node:util';
import { argumentsText, attachmentLine } from '../content';
import { asInteger, asRecord, asRecords, asString, parseRecord, type JsonRecord } from '../json';
import { patchedPaths } from '../parsing';
import { countUnknown, type Tally } from '../profile';
import { withAnswers } from '../replies';
import { rewindEvent, type SessionEvent } from '../session';
import { usageMark } from '../usage';

/** A request as it last stood. */
export interface Turn {
  request: JsonRecord;
  /** On the last of the requests that the user took back together: the id of the first. */
  rewound?: string;
}

/** The fields of a request that its events are made from, once a later request has ended it. */
export const TOLD_FIELDS = new Set<unknown>(
  'requestId timestamp message confirmation isSystemInitiated response result modelId'.split(' '),
);

/** Complete, cancelled and failed. The others are pending and waiting for input. */
const ENDED = new Set<unknown>([1, 2, 3]);
const SILENT = new Set(
  `thinking undoStop codeblockUri prepareToolInvocation mcpServersStarting progressMessage progressTask
  progressTaskSerialized command treeData extensions pullRequest multiDiffData hook clearToPreviousToolInvocation
  notebookEditGroup workspaceEdit`.split(/\s+/),
  // eslint-disable-next-line cairn/agent-names -- It runs that agent's hooks, and notes when it does not.
).add('disabledClaudeHooks');
const NOTICES = new Set(['warning', 'info', 'confirmation', 'elicitation', 'elicitationSerialized']);
/** What is left of the code block that the editor draws around an edit. */
const EMPTY_FENCE = /^\s*`{3,}\w*\s*$/;

export const promptOf = ({ message }: JsonRecord): string => asString(asRecord(message).text ?? message) ?? '';

/** A response is rewritten while it grows, so it is told only once it has ended. `whole` is false in mid-write. */
export function eventsByTurn(turns: Turn[], whole: boolean, tally: Tally): SessionEvent[][] {
  return turns.map(({ request, rewound }, index) => {
    const id = asString(request.requestId) ?? `request-${index}`;
    const text = promptOf(request);
    if (request.message === undefined) countUnknown(tally, 'request');
    // A click on a confirmation button, or a notice from a terminal, is sent as a request.
    const role = request.confirmation || request.isSystemInitiated ? 'system' : 'user';
    const ended = request.modelState
      ? ENDED.has(asRecord(request.modelState).value)
      : request.result !== undefined || request.isCanceled === true;
    const isOver = rewound !== undefined || index < turns.length - 1 || (ended && whole);
    const events: SessionEvent[] = [
      ...(text ? [{ id, role, type: 'message', text } as const] : []),
      ...(isOver ? [...responseEvents(request, id, tally), ...usageIn(request)] : []),
    ];
    const time = new Date(asInteger(request.timestamp) ?? NaN).toJSON() as string | null;
    if (time) for (const event of events) event.at = time;
    if (rewound) events.push(rewindEvent(id, { from: rewound }));
    return events;
  });
}

/** The editor keeps one count for a request, however many calls it took, and none of the cache. */
function usageIn({ modelId, result }: JsonRecord): SessionEvent[] {
  const { promptTokens, completionTokens } = asRecord(asRecord(result).usage);
  // The id begins with the vendor that serves the model.
  return usageMark(asString(modelId)?.replace(/^[^/]*\//, ''), { input: promptTokens, output: completionTokens });
}

function responseEvents(request: JsonRecord, requestId: string, tally: Tally): SessionEvent[] {
  const result = asRecord(request.result);
  const parts = asRecords(request.response).filter(({ toolId }) => !asString(toolId)?.endsWith('editFile_internal'));
  const invocations = parts.filter(({ kind }) => kind === 'toolInvocationSerialized');
  const calls = modelCalls(invocations, asRecord(result.metadata));
  // A call can be listed again as it proceeds.
  const latest = new Map(invocations.map((part) => [part.toolCallId ?? part, part]));
  const events: SessionEvent[] = [];
  const edited = new Set<string>();
  const carousels = new Map<SessionEvent | undefined, JsonRecord>();
  const nextId = () => `${requestId}:${events.length}`;
  let prose = '';
  const flush = () => {
    if (prose.trim()) events.push({ id: nextId(), role: 'assistant', type: 'message', text: prose.trim() });
    prose = '';
  };
  const notice = (text: string) => {
    flush();
    if (text) events.push({ id: nextId(), role: 'system', type: 'other', text });
  };
  const isEdit = (part?: JsonRecord) => /^(?:undoStop|codeblockUri|textEditGroup)$/.test(asString(part?.kind) ?? '');

  for (const [index, part] of parts.entries()) {
    const kind = asString(part.kind) ?? 'markdownContent';
    if (kind === 'markdownContent' || kind === 'markdownVuln') {
      const text = markdownOf(part.content ?? part);
      if (!EMPTY_FENCE.test(text) || !(isEdit(parts[index - 1]) || isEdit(parts[index + 1]))) prose += text;
    } else if (kind === 'inlineReference') {
      const target = part.inlineReference;
      prose += `\`${asString(part.name ?? asRecord(target).name) ?? pathOf(target)?.split(/[\\/]/).pop() ?? ''}\``;
    } else if (kind === 'toolInvocationSerialized') {
      if (latest.get(part.toolCallId ?? part) !== part) continue;
      flush();
      const subagent = asString(part.subAgentInvocationId);
      const pair = invocationEvents(part, asString(part.toolCallId) ?? nextId(), calls.get(part));
      events.push(...pair.map((event) => (subagent ? { ...event, subagent } : event)));
      if (pair[0].tool?.edits) for (const path of pair[0].tool.paths ?? []) edited.add(path.toLowerCase());
    } else if (kind === 'textEditGroup') {
      const path = pathOf(part.uri);
      if (path === undefined || edited.has(path.toLowerCase())) continue;
      flush();
      const text = asRecords([part.edits].flat(2))
        .map((edit) => markdownOf(edit.text))
        .join('\n');
      const tool = { name: 'edit', callId: nextId(), paths: [path], edits: true as const };
      events.push({ id: nextId(), role: 'assistant', type: 'tool_call', text, tool });
    } else if (NOTICES.has(kind)) {
      notice([part.title, part.message, part.content].map(markdownOf).filter(Boolean).join('\n'));
    } else if (kind === 'questionCarousel') {
      notice(JSON.stringify({ questions: part.questions, answers: part.data }));
      carousels.set(events.at(-1), part);
    } else if (!SILENT.has(kind)) countUnknown(tally, kind);
  }
  notice(markdownOf(asRecord(result.errorDetails).message));
  const summary = markdownOf(asRecord(asRecord(result.metadata).summary).text);
  if (summary) {
    // The model's working comes before the summary itself.
    const text = summary.slice(Math.max(0, summary.indexOf('<summary>')));
    events.push({ id: nextId(), role: 'system', type: 'summary', text });
  }
  // Last, since ids count the events before them.
  return events.flatMap((event) => withReply(event, carousels.get(event)));
}

function withReply(event: SessionEvent, carousel: JsonRecord | undefined): SessionEvent[] {
  if (!carousel || carousel.autoReply === true) return [event];
  const { questions, data } = carousel;
  const answers = asRecords(questions).map(({ id, title, message, options }) => {
    const answer = asRecord(data)[asString(id) ?? ''];
    const { selectedValue, selectedValues, freeformValue } = asRecord(answer);
    const labelOf = (picked: unknown) => asRecords(options).find(({ value }) => value === picked)?.label ?? picked;
    const picked = [selectedValue ?? selectedValues ?? []].flat().map(labelOf);
    return { question: markdownOf(message) || title, given: [answer, picked, freeformValue] };
  });
  return withAnswers(event, answers, JSON.stringify({ questions }));
}

/** A call as the model made it, which the chat extension keeps beside what the editor shows. */
interface ModelCall {
  name?: string;
  input?: string;
  output: string;
}

/** Not confirmed in older chats; denied and skipped in newer ones. */
const REFUSALS = new Set<unknown>([false, 0, 5]);
const EDITS = /edit|replace_?string|patch|create_?file/i;

const markdownOf = (value: unknown): string => asString(value) ?? asString(asRecord(value).value) ?? '';

export function pathOf(value: unknown): string | undefined {
  const { scheme, fsPath, path } = asRecord(asRecord(value).uri ?? value);
  // A window on Windows puts backslashes even into the `fsPath` of a file on Linux.
  return (scheme === 'vscode-remote' ? undefined : asString(fsPath)) ?? asString(path)?.replace(/^\/(?=[a-z]:)/i, '');
}

/** Pairs invocations with the model's calls: by id, or in older chats, whose ids differ, by order. */
function modelCalls(invocations: JsonRecord[], metadata: JsonRecord): Map<JsonRecord, ModelCall> {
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

function invocationEvents(part: JsonRecord, callId: string, call?: ModelCall): [SessionEvent, SessionEvent] {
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
