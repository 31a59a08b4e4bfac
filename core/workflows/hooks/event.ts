import { setTimeout as sleep } from 'node:timers/promises';
import { asId, asString, parseRecord } from '../../agents/json';
import type { CommonPayload, HookEvent, Hooks, Payload, Reply } from '../../agents/profile';
import { profileOf, PROFILES, shortAgentName } from '../../agents/profiles';
import { endsWithAnswer } from '../../agents/read';
import { agentNamed, type Session, type SessionEvent } from '../../agents/session';
import { autoCheckpointsEnabled } from '../../checkpoints/settings';
import { withObjectReader } from '../../git/objects';
import type { Repo } from '../../git/repo';
import { CairnError } from '../../platform/errors';
import { recordFailure, recordSuccess } from '../../recording/activity';
import type { TurnEnd } from '../../recording/record';
import { captureFiles, withHookState, type Capture, type HookState } from '../../recording/turn';

/** The same event reaches us through two settings files well within this time. */
export const REPEAT_MS = 10_000;

/** Undefined for anything that is not an event of a Session's own, such as a subagent's. */
export function parsePayload(input: Buffer): Payload | undefined {
  const record = parseRecord(input) ?? {};
  const text = (...keys: string[]) => keys.map((key) => asString(record[key])).find(Boolean);
  if (text('parentAgentId', 'parent_agent_id', 'agent_id')) return undefined;
  const { timestamp } = record;
  const common: CommonPayload = {
    id: asId(text('session_id', 'sessionId')),
    path: text('transcript_path', 'transcriptPath'),
    cwd: text('cwd'),
    name: text('hook_event_name', 'hookEventName'),
    at: typeof timestamp === 'number' ? timestamp : Date.parse(text('timestamp') ?? '') || undefined,
    source: text('source'),
    prompt: text('prompt') ?? '',
    turnId: text('prompt_id', 'turn_id'),
    afterBlock: record['stop_hook_active'] === true,
    lastMessage: text('last_assistant_message'),
  };
  // A payload of Cairn's own form names its agent, which need not be one that Cairn knows.
  const named = record['cairn'] === 1 ? agentNamed(record['agent']) : undefined;
  const sender =
    named === undefined
      ? (PROFILES.find(({ hooks }) => hooks?.recognizes?.(record, common)) ??
        PROFILES.find(({ hooks }) => hooks?.resembles?.(record, common)))
      : profileOf(named);
  const payload = sender?.hooks?.payload ? sender.hooks.payload(common, record) : common;
  const [agent = sender?.name, id] = [named, asId(payload?.id)];
  if (agent === undefined || id === undefined || payload?.path === undefined) return undefined;
  return {
    ...payload,
    agent,
    id,
    path: payload.path,
    prompt: payload.prompt.trim(),
    ...(named && { isNeutral: true }),
  };
}

export const hooksOf = ({ agent }: Payload): Hooks => profileOf(agent)?.hooks ?? {};

/** Every agent takes this much context whole. */
export const CONTEXT_BYTES = 9_500;

/** Starts what Cairn says to an agent, so that it is never taken for a person's prompt. */
export const CAIRN_PREFIX = '[cairn]';

export function contextReply(payload: Payload, additionalContext: string): Reply {
  const { name, isNeutral } = payload;
  if (isNeutral) return { additionalContext };
  return {
    ...hooksOf(payload).contextReply?.(additionalContext),
    ...(name !== undefined && { hookSpecificOutput: { hookEventName: name, additionalContext } }),
  };
}

export interface HookContext {
  repo: Repo;
  payload: Payload;
  /** Undefined while there is no transcript. */
  session: Session | undefined;
  state: HookState;
  /** The events of the turn that this event ends. */
  ended?: SessionEvent[] | undefined;
  /** Keeps a failure for `status`, where the rest of the event's work can go on. */
  report: (error: unknown) => void;
  /** Lets a write that nothing here depends on run beside the rest. The hook ends only after it. */
  alongside: (write: Promise<void>) => void;
}

export type HookHandler = (context: HookContext) => Promise<Reply | undefined>;

/** Runs an event's work with the Session's state in one worktree. A failure is kept there for `status`. */
export async function inRepository<T>(
  repo: Repo,
  event: HookEvent,
  { payload, session }: Pick<HookContext, 'payload' | 'session'>,
  work: (context: HookContext) => Promise<T>,
): Promise<T | undefined> {
  const [failures, writes] = [[] as unknown[], [] as Promise<void>[]];
  const report = (error: unknown) => void failures.push(error);
  const alongside = (write: Promise<void>) => void writes.push(write.catch(report));
  const result = await withHookState(repo, payload.id, (state) =>
    withObjectReader(repo, () => work({ repo: { ...repo, isHook: true }, payload, session, state, report, alongside })),
  ).catch(report);
  await Promise.all(writes);
  if (failures.length > 0) await recordFailure(repo, payload.agent, event, failures[0]);
  return result;
}

export const PATIENCE_MS = 1000;

/** The stop hook can fire before the last message is on disk. One that comes even later goes into the next Point. */
export async function awaitLastMessage(payload: Payload): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await endsWithAnswer(payload, payload.lastMessage)) && Date.now() < deadline) await sleep(25);
}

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
  { repo, session, state, ended, report, alongside }: HookContext,
  end?: TurnEnd,
): Promise<void> {
  if (!session) return;
  // Loaded only now, while Git scans the files.
  const { recordTurn } = await import('../../recording/record');
  const saved = await recordTurn(
    repo,
    session,
    end && state.turn,
    end ? { events: ended, ...end } : { files: Promise.resolve(undefined), interrupted: false },
  );
  if (saved.id !== null) alongside(recordSuccess(repo, session.agent));
  if (saved.forgotten && end)
    report(
      new CairnError('session-forgotten', saved.warnings.join(' '), {
        hint: 'Start a new Session to be recorded again.',
      }),
    );
  if (Object.keys(saved.unknown).length > 0) report(new CairnError('unknown-records', saved.warnings.join(' ')));
}

export const turnOf = ({ payload }: HookContext): string => `${shortAgentName(payload.agent)}'s turn`;
