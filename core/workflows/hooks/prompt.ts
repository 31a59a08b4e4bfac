import { hasOptedIn } from '../../milestones/model';
import { shortHash } from '../../platform/hash';
import { captionBaseline } from '../../recording/captions';
import { saysNotToCommit, type Turn } from '../../recording/turn';
import { recordSpan } from '../../recording/under-way';
import { saveEvents, tryCapture, turnOf, type HookContext, type HookHandler } from './context';
import { REPEAT_MS } from './payload';
import { CAIRN_PREFIX } from './reply';

/** Text that an agent's harness sends through the prompt hook. */
const NOT_A_PERSON = /^<(task-notification|system[-_]notification|subagent_notification|hook_prompt)\b/;

/** A prompt this soon after a stop is more likely a hook's reason for blocking it than a person's. */
const BLOCKED_MS = 700;

export const onPrompt: HookHandler = async (context) => {
  const { payload, state } = context;
  if (payload.prompt.startsWith(CAIRN_PREFIX) || NOT_A_PERSON.test(payload.prompt)) await continueTurn(context);
  else if (!isRepeat(context)) await beginTurn(context);
  const { pending } = state;
  state.pending = undefined;
  return pending && (await import('./start')).pendingReply(context, pending);
};

const nameOf = ({ payload }: HookContext) => shortHash(`${payload.turnId ?? ''}\0${payload.prompt}`);

function isRepeat(context: HookContext): boolean {
  const { turn, otherwise } = context.state;
  return [turn, otherwise?.turn].some(
    (each) =>
      each?.prompt === nameOf(context) && each.stoppedAt === undefined && Date.now() - each.startedAt < REPEAT_MS,
  );
}

/** The turn, its baseline and its opt-out stay. What a person edited while it was stopped is not its work. */
async function continueTurn(context: HookContext): Promise<void> {
  const { turn } = context.state;
  if (turn?.stoppedAt === undefined) return;
  turn.recorded = (await tryCapture(context, `During ${turnOf(context)}`)) ?? turn.recorded;
  turn.stoppedAt = undefined;
}

async function beginTurn(context: HookContext): Promise<void> {
  const { repo, payload, state, report, alongside } = context;
  const { agent, id, path, prompt, at } = payload;
  const earlier = state.turn;
  const baseline = await tryCapture(context, `Before ${turnOf(context)}`, (checkpoint) =>
    alongside(captionBaseline(repo, checkpoint, id, prompt)),
  );
  if (earlier && earlier.stoppedAt === undefined) {
    await saveEvents(context, { files: Promise.resolve(baseline), interrupted: true }).catch(report);
  }
  await recordSpan(repo, payload, 'begin');
  const optedOut = saysNotToCommit(prompt);
  const turn: Turn = {
    session: { agent, id, path },
    startedAt: Date.now(),
    prompt: nameOf(context),
    optedOut,
    baseline,
    policy: hasOptedIn(repo) ? await (await import('./milestone')).policyAtPrompt(context) : undefined,
  };
  const { releasedAt } = state;
  Object.assign(state, { turn, otherwise: undefined, releasedAt: undefined });

  // Gemini and Copilot send another hook's reason for blocking a stop as a prompt, unmarked. Only their next stop tells.
  if (!earlier || releasedAt === undefined || at === undefined || (agent !== 'gemini' && agent !== 'copilot')) return;
  const continued = { ...earlier, optedOut: earlier.optedOut || optedOut, recorded: baseline, stoppedAt: undefined };
  if (at - releasedAt < BLOCKED_MS) Object.assign(state, { turn: continued, otherwise: { turn, continues: false } });
  else state.otherwise = { turn: continued, continues: true };
}
