import { plural } from '../../platform/text';
import { asInteger, asRecord, asRecords, type JsonRecord } from '../json';
import type { SessionEvent } from '../session';
import { textOf } from './text';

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
