import { join } from 'node:path';
import { stateFolder } from '../../agents/copilot/adapter';
import { asId, asString, parseRecord, type JsonRecord } from '../../agents/json';
import type { Agent } from '../../agents/session';

export const HOOK_EVENTS = ['start', 'prompt', 'stop', 'compact', 'end'] as const;

export type HookEvent = (typeof HOOK_EVENTS)[number];

/** The same event reaches us through two settings files well within this time. */
export const REPEAT_MS = 10_000;

/** What the four agents' hook payloads have in common. */
export interface Payload {
  /** By the payload's shape, since Copilot and VS Code also run the hooks in Claude Code's settings. */
  agent: Agent;
  id: string;
  /** The transcript, which may not exist yet. */
  path: string;
  cwd?: string;
  /** The agent's own name for the event. Copilot's own format has none. */
  name?: string;
  /** By the agent's clock, where it says. */
  at?: number;
  source?: string;
  prompt: string;
  turnId?: string;
  /** This stop follows one that a hook blocked. */
  afterBlock: boolean;
  lastMessage?: string;
}

/** Undefined for anything that is not an event of a Session's own, such as a subagent's. */
export function parsePayload(input: Buffer): Payload | undefined {
  const record = parseRecord(input) ?? {};
  const text = (...keys: string[]) => keys.map((key) => asString(record[key])).find(Boolean);
  const id = asId(text('session_id', 'sessionId'));
  if (id === undefined || text('parentAgentId', 'parent_agent_id', 'agent_id')) return undefined;
  const given = text('transcript_path', 'transcriptPath');
  const name = text('hook_event_name', 'hookEventName');
  const agent = agentOf(record, name, given);
  const path =
    given ?? (agent === 'copilot' && /^[\w-]+$/.test(id) ? join(stateFolder(), id, 'events.jsonl') : undefined);
  if (path === undefined) return undefined;
  const { timestamp } = record;
  return {
    agent,
    id,
    path,
    cwd: text('cwd'),
    name,
    at: typeof timestamp === 'number' ? timestamp : Date.parse(text('timestamp') ?? '') || undefined,
    source: text('source'),
    // Gemini puts the context that hooks injected in front of the prompt.
    prompt: afterLast(text('prompt') ?? '', '</hook_context>').trim(),
    turnId: text('prompt_id', 'turn_id'),
    afterBlock: record['stop_hook_active'] === true,
    lastMessage: text('last_assistant_message'),
  };
}

const afterLast = (text: string, tag: string) =>
  text.startsWith('<hook_context>') && text.includes(tag) ? text.slice(text.lastIndexOf(tag) + tag.length) : text;

function agentOf(record: JsonRecord, name: string | undefined, path = ''): Agent {
  if ('sessionId' in record || /events\.jsonl$|[/\\]transcripts[/\\][^/\\]+$/.test(path)) return 'copilot';
  if ('turn_id' in record || /rollout-[^/\\]+$/.test(path)) return 'codex';
  if (/^(BeforeAgent|AfterAgent|PreCompress)$/.test(name ?? '')) return 'gemini';
  if (!('timestamp' in record)) return 'claude';
  return path === '' ? 'copilot' : 'gemini';
}
