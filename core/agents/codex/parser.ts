import { shortHash } from '../../platform/hash';
import { plural } from '../../platform/text';
import type { RecordContext, RecordParser } from '../files';
import { asInteger, asRecord, asRecords, asString, type JsonRecord } from '../json';
import { subagentLink } from '../parsing';
import { countUnknown } from '../profile';
import type { SessionEvent } from '../session';
import { callLedger, FINISHED_CALLS, mediaLine, textOf } from './tools';
import { usageIn } from './usage';

export interface Header {
  id?: string;
  cwd?: string;
  gitBranch?: string | undefined;
  version?: string;
  forkedFrom?: string;
  /** `items` has the clean stream of items; `events` repeats messages as events; `bare` has only the model's side. */
  format: 'items' | 'events' | 'bare';
  /** The file whose start is this one's history. */
  base?: { segment: string; end: number };
  isSubagent: boolean;
  name?: string;
  /** Records before this ordinal are a subagent's copy of its parent's history. */
  firstOrdinal?: number;
}

/** Older records have no id, and a fork copies them with new times. So each id is derived from the one before. */
interface IdChain {
  last: string;
}

const CALLS = new Set(['function_call', 'custom_tool_call', 'local_shell_call', 'tool_search_call']);
const OUTPUTS = new Set(['function_call_output', 'custom_tool_call_output', 'tool_search_output']);

export function rolloutParser(header: Header, chain: IdChain): RecordParser {
  const hasItems = header.format === 'items';
  const calls = callLedger(hasItems);
  let twin: { kind: string; text: string } | undefined;
  let inherited = header.isSubagent && header.forkedFrom !== undefined && header.format === 'events';

  function idFor(record: JsonRecord, text: string, { replayed, offset }: RecordContext): string {
    if (hasItems) return `${asString(record.timestamp) ?? header.id}#${asInteger(record.ordinal) ?? offset}`;
    // Only 16 bits of the text: an id must not confirm a guess at a redacted secret.
    if (!replayed) chain.last = shortHash(chain.last + shortHash(text, 4), 24);
    return chain.last;
  }

  /** Older rollouts hold most messages and searches twice, as two kinds of record, in either order. */
  function isTwin(kind: string, text: string, context: RecordContext): boolean {
    const repeats = twin !== undefined && twin.kind !== kind && twin.text === text;
    twin = repeats ? undefined : { kind, text };
    if (repeats) context.release('twin');
    else context.retain('twin');
    return repeats;
  }

  function eventsOf(record: JsonRecord, context: RecordContext): SessionEvent[] {
    const payload = header.format === 'bare' ? record : asRecord(record.payload);
    const wraps = header.format === 'bare' || record.type === 'event_msg' || record.type === 'response_item';
    const body = payload.type === 'item_completed' ? asRecord(payload.item) : payload;
    const kind = asString(wraps ? (body.type ?? body.record_type) : record.type) ?? '';
    const ownId = () => (hasItems && body !== payload && asString(body.id)) || undefined;
    const callId = () => asString(body.call_id ?? body.id) ?? idFor(record, kind, context);
    const message = (role: SessionEvent['role'], text: string): SessionEvent[] => {
      if (role === 'user') calls.newTurn(context);
      if (text.trim() === '') return [];
      if (!hasItems && isTwin(kind, role + text.replace(/\n\[image[^\]\n]{0,40}\]/g, ''), context)) return [];
      return [{ id: ownId() ?? idFor(record, text, context), role, type: 'message', text }];
    };
    const prompt = (text: string): SessionEvent[] =>
      message(isHarnessText(text) ? 'system' : 'user', text).flatMap(splitPrompt);

    if (SILENT.has(kind)) return [];
    if (CALLS.has(kind)) return calls.called(callId(), body, context);
    if (OUTPUTS.has(kind)) return calls.answered(callId(), body, context);
    const finished = FINISHED_CALLS.get(kind)?.(body);
    if (finished) {
      const isSearch = kind.startsWith('web_search');
      if (isSearch && (hasItems || isTwin(kind, finished.input, context))) return [];
      return calls.finished(callId(), finished, context);
    }
    const notice = NOTICES.get(kind)?.(body);
    if (notice) return notice.text ? [{ id: ownId() ?? idFor(record, notice.text, context), ...notice }] : [];

    switch (kind) {
      case 'UserMessage':
        return prompt(textOf(body.content));
      case 'AgentMessage':
        return message('assistant', textOf(body.content));
      case 'user_message': {
        if (hasItems || body.kind === 'environment_context' || body.kind === 'user_instructions') return [];
        const images = Array.isArray(body.images) ? body.images.map((image) => mediaLine(image)) : [];
        return prompt([textOf(body.message), ...images].join('\n'));
      }
      case 'agent_message':
        if (record.type === 'event_msg') return hasItems ? [] : message('assistant', textOf(body.message));
        // Mail between agents, whose text is in the sender's call or answer.
        return [];
      case 'message': {
        if (hasItems || asRecord(record.metadata).compaction_output) return [];
        const text = textOf(body.content);
        if (body.role === 'assistant') return message('assistant', text);
        if (body.role !== 'user') return [];
        if (text.startsWith('<hook_prompt')) return message('system', text.replace(/<\/?hook_prompt[^<>]*>/g, ''));
        return header.format === 'bare' && !isHarnessText(text) ? prompt(text) : [];
      }
      case 'session_meta':
        // A fork that copies its history also copies its ancestors' headers, the oldest last.
        if (chain.last.startsWith('-') && !header.isSubagent) chain.last = `-${shortHash(textOf(body.id), 24)}`;
        return [];
      case 'SubAgentActivity':
      case 'sub_agent_activity':
      case 'collab_agent_spawn_end':
        return subagentLink(body.agent_thread_id ?? body.new_thread_id);
      case 'CollabAgentToolCall':
        return Array.isArray(body.receiver_thread_ids) ? body.receiver_thread_ids.flatMap(subagentLink) : [];
      default:
        if (header.format !== 'bare' || context.offset > 0) countUnknown(context.tally, kind);
        return [];
    }
  }

  return (record, context) => {
    if (context.offset === 0 && !context.replayed) chain.last = `-${shortHash(header.id ?? '', 24)}`;
    // A thread with no history has no total to inherit.
    if (context.offset === 0 && !context.replayed && !header.base && !header.forkedFrom) context.memory.total = 0;
    if (header.isSubagent && (asInteger(record.ordinal) ?? Infinity) < (header.firstOrdinal ?? 0)) return [];
    if (inherited) {
      // Ids begin with the time, so the subagent's own first turn is the first that is younger than the subagent.
      const { type, turn_id: turn } = asRecord(record.payload);
      if (type !== 'task_started' || textOf(turn) < (header.id ?? '')) return [];
      inherited = false;
      context.retain('own turn');
    }
    const events = eventsOf(record, context);
    const at = asString(record.timestamp);
    if (at !== undefined) for (const event of events) event.at = at;
    const spawned = events.find(({ type, tool }) => type === 'tool_result' && tool?.name === 'spawn_agent');
    const usage = context.replayed ? [] : usageIn(record, events, context.memory);
    return [...events, ...usage, ...subagentLink(spawned && /"agent_id":\s*"([\w-]+)"/.exec(spawned.text)?.[1])];
  };
}

const HARNESS_TAGS = `environment_context user_instructions hook_prompt turn_aborted user_action user_shell_command
  subagent_notification skill codex_internal_context goal_context recommended_plugins
  agent_message_board_notification`.split(/\s+/);
const HARNESS_TEXT = new RegExp(`^\\s*(?:<(?:${HARNESS_TAGS.join('|')})\\b|# AGENTS\\.md instructions)`);
const REQUEST_HEADING = /^## My request(?: for Codex)?:[ \t]*(?:\r?\n|$)/m;
const EDITOR_STATE = /^# Context from my IDE setup:[^]*?(?=^# Files mentioned by the user:|(?![^]))/m;

const isHarnessText = (text: string): boolean => HARNESS_TEXT.test(text);

/**
 * Codex's editor extension and app put a preamble before what was typed. The editor's open tabs and selection are
 * dropped. The rest, such as attached files and review comments, is kept apart from the person's words.
 */
function splitPrompt(event: SessionEvent): SessionEvent[] {
  const heading = event.role === 'user' && /^\s*#/.test(event.text) ? REQUEST_HEADING.exec(event.text) : null;
  if (!heading) return [event];
  const attached = event.text.slice(0, heading.index).replace(EDITOR_STATE, '').trim();
  const parts: SessionEvent[] = [
    { ...event, text: event.text.slice(heading.index + heading[0].length).trim() },
    { id: `${event.id}:attached`, role: 'system', type: 'other', text: attached },
  ];
  return parts.filter(({ text }) => text !== '');
}

type Notice = Pick<SessionEvent, 'role' | 'type' | 'text' | 'undoes'>;

const harness = (text: string): Notice => ({ role: 'system', type: 'other', text });
const answer = (text: string): Notice => ({ role: 'assistant', type: 'message', text });

const reviewStarted = (record: JsonRecord) => harness(`Review started: ${textOf(record.user_facing_hint)}`);

function review(record: JsonRecord): Notice {
  const { findings, overall_explanation: verdict } = asRecord(record.review_output);
  const found = asRecords(findings).map(({ title, body }) => `${textOf(title)}\n${textOf(body)}`);
  return harness(['Review finished.', textOf(verdict), ...found].filter(Boolean).join('\n\n'));
}

function rolledBack(record: JsonRecord): Notice {
  const prompts = asInteger(record.num_turns) ?? 1;
  return { role: 'system', type: 'rewind', text: `Rewound by ${plural(prompts, 'turn')}.`, undoes: { prompts } };
}

/** What is shown besides prompts, answers and calls. */
export const NOTICES = new Map<string, (record: JsonRecord) => Notice>([
  ['Plan', ({ text }) => answer(textOf(text))],
  ['HookPrompt', ({ fragments }) => ({ role: 'system', type: 'message', text: textOf(fragments) })],
  ['compacted', ({ message }) => ({ role: 'system', type: 'summary', text: textOf(message) || 'Context compacted.' })],
  ['thread_rolled_back', rolledBack],
  ['turn_aborted', ({ reason }) => harness(`Turn aborted: ${textOf(reason)}`)],
  ['error', ({ message }) => harness(textOf(message))],
  ['warning', ({ message }) => harness(textOf(message))],
  ['undo_completed', ({ message }) => harness(textOf(message))],
  ['entered_review_mode', reviewStarted],
  ['EnteredReviewMode', reviewStarted],
  ['exited_review_mode', review],
  ['ExitedReviewMode', review],
]);

/** Reasoning, bookkeeping, and repeats of what other records say. */
export const SILENT = new Set(
  `Reasoning reasoning agent_reasoning agent_reasoning_raw_content ContextCompaction context_compacted compaction
  compaction_summary additional_tools ghost_snapshot turn_context world_state token_usage_record token_count
  inter_agent_communication_metadata thread_settings_applied task_started task_complete turn_started turn_complete
  item_started thread_goal_updated thread_name_updated guardian_assessment dynamic_tool_call_request state
  collab_waiting_end collab_close_end collab_resume_end collab_agent_interaction_end`.split(/\s+/),
);
