import { existsSync } from 'node:fs';
import type { Session } from '../../agents/session';
import { repoAt, type Repo } from '../../git/repo';
import { recordFailure } from '../../recording/activity';
import { withHookState } from '../../recording/turn';
import type { HookHandler } from './context';
import { parsePayload, type HookEvent, type Payload } from './payload';
import type { Reply } from './reply';
import { awaitSession, sessionOf } from './transcript';

const HANDLERS: Record<HookEvent, () => Promise<HookHandler>> = {
  start: async () => (await import('./start')).onStart,
  prompt: async () => (await import('./prompt')).onPrompt,
  stop: async () => (await import('./stop')).onStop,
  compact: async () => (await import('./stop')).onCompact,
  end: async () => (await import('./stop')).onEnd,
};

/**
 * Does what one event of an agent calls for. A failure is kept for `status`; this rejects only when even that fails.
 * `folder` stands in where the payload names none that exists.
 */
export async function runHook(
  event: HookEvent,
  input: Buffer,
  folder: string,
  open = repoAt,
): Promise<Reply | undefined> {
  const given = parsePayload(input);
  // Gemini fires this before every model call, whether or not it compacts.
  if (!given || given.name === 'PreCompress') return undefined;
  const failures: unknown[] = [];
  const report = (error: unknown) => void failures.push(error);
  const cwd = given.cwd !== undefined && existsSync(given.cwd) ? given.cwd : folder;
  const find = event === 'stop' ? awaitSession : sessionOf;
  const [here, session, handle] = await Promise.all([open(cwd), find(given).catch(report), HANDLERS[event]()]);
  const repo = await homeOf(session, cwd, here);
  if (!repo) return undefined;

  const payload: Payload = { ...given, agent: session?.agent ?? given.agent, id: session?.id ?? given.id };
  const writes: Promise<void>[] = [];
  const alongside = (write: Promise<void>) => void writes.push(write.catch(report));
  const reply = await withHookState(repo, payload.id, (state) =>
    handle({ repo, payload, session, state, report, alongside }),
  ).catch(report);
  await Promise.all(writes);
  if (failures.length > 0) await recordFailure(repo, payload.agent, event, failures[0]);
  return reply;
}

/** An agent's folder follows its `cd`. Its conversation stays with the project where it began, in whichever worktree. */
async function homeOf(session: Session | undefined, cwd: string, here: Repo | undefined): Promise<Repo | undefined> {
  const began = session?.cwd === undefined || session.cwd === cwd ? undefined : await repoAt(session.cwd);
  return began && began.commonDir !== here?.commonDir ? began : here;
}
