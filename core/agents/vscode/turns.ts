import { asInteger, asRecord, asRecords, asString, type JsonRecord } from '../json';
import { countUnknown, type Tally } from '../profile';
import { rewindEvent, type SessionEvent } from '../session';
import type { Turn } from './log';
import { invocationEvents, markdownOf, modelCalls, pathOf } from './tools';

/** Complete, cancelled and failed. The others are pending and waiting for input. */
const ENDED = new Set<unknown>([1, 2, 3]);
const SILENT = new Set(
  `thinking undoStop codeblockUri prepareToolInvocation mcpServersStarting progressMessage progressTask
  progressTaskSerialized command treeData extensions pullRequest multiDiffData hook clearToPreviousToolInvocation
  disabledClaudeHooks notebookEditGroup workspaceEdit`.split(/\s+/),
);
const NOTICES = new Set(['warning', 'info', 'confirmation', 'elicitation', 'elicitationSerialized']);
/** What is left of the code block that the editor draws around an edit. */
const EMPTY_FENCE = /^\s*`{3,}\w*\s*$/;

export const promptOf = ({ message }: JsonRecord): string => asString(asRecord(message).text ?? message) ?? '';

/** A response is rewritten while it grows, so it is told only once it has ended. `whole` is false in mid-write. */
export function chatEvents(turns: Turn[], whole: boolean, tally: Tally): SessionEvent[] {
  return turns.flatMap(({ request, rewound }, index) => {
    const id = asString(request.requestId) ?? `request-${index}`;
    const text = promptOf(request);
    if (request.message === undefined) countUnknown(tally, 'request');
    // A click on a confirmation button, or a notice from a terminal, is sent as a request.
    const role = request.confirmation || request.isSystemInitiated ? 'system' : 'user';
    const ended = request.modelState
      ? ENDED.has(asRecord(request.modelState).value)
      : request.result !== undefined || request.isCanceled === true;
    const events: SessionEvent[] = [
      ...(text ? [{ id, role, type: 'message', text } as const] : []),
      ...(rewound || index < turns.length - 1 || (ended && whole) ? responseEvents(request, id, tally) : []),
    ];
    const time = new Date(asInteger(request.timestamp) ?? NaN).toJSON() as string | null;
    if (time) for (const event of events) event.at = time;
    if (rewound) events.push(rewindEvent(id, { from: rewound }));
    return events;
  });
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
    } else if (!SILENT.has(kind)) countUnknown(tally, kind);
  }
  notice(markdownOf(asRecord(result.errorDetails).message));
  const summary = markdownOf(asRecord(asRecord(result.metadata).summary).text);
  if (summary) {
    // The model's working comes before the summary itself.
    const text = summary.slice(Math.max(0, summary.indexOf('<summary>')));
    events.push({ id: nextId(), role: 'system', type: 'summary', text });
  }
  return events;
}
