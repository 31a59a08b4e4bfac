import { join } from 'node:path';
import { stateFolder } from '../../agents/copilot/sessions';
import { asId, asString, parseRecord, type JsonRecord } from '../../agents/json';
import { agentName } from '../../agents/profiles';
import type { Agent, Session } from '../../agents/session';
import { autoCheckpointsEnabled } from '../../checkpoints/settings';
import type { Repo } from '../../git/repo';
import { CairnError } from '../../platform/errors';
import { recordSuccess } from '../../recording/activity';
import type { TurnEnd } from '../../recording/record';
import { captureFiles, type Capture, type HookState } from '../../recording/turn';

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

/** Every agent takes this much context whole. */
export const CONTEXT_BYTES = 9_500;

/** Starts what Cairn says to an agent, so that it is never taken for a person's prompt. */
export const CAIRN_PREFIX = '[cairn]';

/** What a hook prints, as JSON. */
export type Reply = Record<string, unknown>;

export function contextReply({ agent, name }: Payload, additionalContext: string): Reply {
  return {
    ...(agent === 'copilot' && { additionalContext }),
    ...(name !== undefined && { hookSpecificOutput: { hookEventName: name, additionalContext } }),
  };
}

export interface HookContext {
  repo: Repo;
  payload: Payload;
  /** Undefined while there is no transcript. */
  session: Session | undefined;
  state: HookState;
  /** Keeps a failure for `status`, where the rest of the event's work can go on. */
  report: (error: unknown) => void;
  /** Lets a write that nothing here depends on run beside the rest. The hook ends only after it. */
  alongside: (write: Promise<void>) => void;
}

export type HookHandler = (context: HookContext) => Promise<Reply | undefined>;

/** A Checkpoint that cannot be taken is reported. It does not cost the conversation its Point. */
export async function tryCapture(
  { repo, report }: HookContext,
  description: string,
  onAutomatic?: (id: string) => void,
): Promise<Capture | undefined> {
  try {
    return autoCheckpointsEnabled(repo) ? await captureFiles(repo, description, onAutomatic) : undefined;
  } catch (error) {
    report(error);
    return undefined;
  }
}

/** Saves what is new. Without `end` the turn goes on, and its changes wait for its stop. */
export async function saveEvents(
  { repo, session, state, report, alongside }: HookContext,
  end?: TurnEnd,
): Promise<void> {
  if (!session) return;
  // Loaded only now, while Git scans the files.
  const { recordTurn } = await import('../../recording/record');
  const saved = await recordTurn(
    repo,
    session,
    end && state.turn,
    end ?? { files: Promise.resolve(undefined), interrupted: false },
  );
  if (saved.id !== null) alongside(recordSuccess(repo, session.agent));
  if (Object.keys(saved.unknown).length > 0) report(new CairnError('unknown-records', saved.warnings.join(' ')));
}

export const turnOf = ({ payload }: HookContext): string => `${agentName(payload.agent).replace(/ CLI$/, '')}'s turn`;
