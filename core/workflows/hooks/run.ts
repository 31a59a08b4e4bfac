import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseRecord } from '../../agents/json';
import type { HookEvent, Payload, Reply } from '../../agents/profile';
import { agentName, profileOf, PROFILES } from '../../agents/profiles';
import { openSession } from '../../agents/read';
import type { Session } from '../../agents/session';
import { isUnrecordedHome } from '../../checkpoints/settings';
import { repoAt, type Repo } from '../../git/repo';
import { hasOptedIn } from '../../milestones/model';
import { CairnError, hasCode } from '../../platform/errors';
import { shortHash } from '../../platform/hash';
import { someOf } from '../../platform/text';
import { captionBaseline } from '../../recording/captions';
import { saysNotToCommit, type Turn } from '../../recording/turn';
import { recordSpan } from '../../recording/under-way';
import { undoneHereSince } from '../../recording/undoings';
import { noteWhereabouts } from '../../recording/whereabouts';
import {
  awaitLastMessage,
  CAIRN_PREFIX,
  contextReply,
  hooksOf,
  inRepository,
  parsePayload,
  PATIENCE_MS,
  REPEAT_MS,
  saveEvents,
  tryCapture,
  turnOf,
  type HookContext,
  type HookHandler,
} from './event';
import { followSession, type Step } from './journey';
import type { Offer } from './milestone';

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
  if (!given) return undefined;
  const failures: unknown[] = [];
  const report = (error: unknown) => void failures.push(error);
  const keeping = hooksOf(given).keep?.(event, given, parseRecord(input) ?? {});
  // The agent waits for this one in mid-turn.
  if (event === 'tool') return keeping?.then(() => undefined);
  await keeping?.catch(report);
  const cwd = given.cwd !== undefined && existsSync(given.cwd) ? given.cwd : folder;
  const find = event === 'stop' ? awaitSession : sessionOf;
  const [here, session, handle] = await Promise.all([open(cwd), find(given).catch(report), handlerOf(event)]);
  const repo = await homeOf(session, cwd, here);
  const payload: Payload = { ...given, agent: session?.agent ?? given.agent, id: session?.id ?? given.id };
  const home = repo && !isUnrecordedHome(repo) ? repo : undefined;
  const step = stepOf(event, payload);
  const ended = step && (await followSession(step, { payload, session, cwd, home }).catch(report));
  // A new Session's start records nothing, and briefs it only with what somebody resumed.
  if (!repo || (!home && (event !== 'start' || given.source === 'compact'))) return undefined;

  return inRepository(repo, event, { payload, session }, (context) => {
    for (const failure of failures) context.report(failure);
    if (home && event !== 'start') context.alongside(noteWhereabouts(home, session));
    return handle({ ...context, ended });
  });
}

function stepOf(event: HookEvent, payload: Payload): Step | undefined {
  if (event === 'prompt') return isFromHarness(payload) ? 'continue' : 'begin';
  if (event === 'stop' || (event === 'compact' && payload.interrupted)) return 'stop';
  return event === 'end' ? 'leave' : undefined;
}

const isFromHarness = ({ prompt }: Payload) =>
  prompt.startsWith(CAIRN_PREFIX) || PROFILES.some(({ wording }) => wording?.harnessPrompt?.test(prompt));

/** The start of a Session needs briefings and Savepoints, which no turn should pay to load. */
const handlerOf = async (event: Exclude<HookEvent, 'tool'>): Promise<HookHandler> =>
  event === 'start'
    ? (await import('./start')).onStart
    : { prompt: onPrompt, stop: onStop, compact: onCompact, end: onEnd }[event];

/** An agent's folder follows its `cd`. Its conversation stays with the project where it began, in whichever worktree. */
async function homeOf(session: Session | undefined, cwd: string, here: Repo | undefined): Promise<Repo | undefined> {
  const began = session?.cwd === undefined || session.cwd === cwd ? undefined : await repoAt(session.cwd);
  return began && began.commonDir !== here?.commonDir && !isUnrecordedHome(began) ? began : here;
}

/** Undefined while the agent has not written it yet. */
async function sessionOf(payload: Payload): Promise<Session | undefined> {
  const { agent, path } = payload;
  try {
    const session = await openSession(payload);
    if (session.agent !== 'jsonl' || !profileOf(agent)) return session;
  } catch (error) {
    if (hasCode(error, 'missing-transcript', 'empty-transcript', 'not-json-lines', 'subagent-transcript'))
      return undefined;
    throw error;
  }
  // As plain JSON Lines, an agent's reasoning and system prompt could be stored.
  throw new CairnError('unknown-transcript', `${path} is not in a format of ${agentName(agent)} that Cairn knows.`, {
    hint: 'A newer Cairn may read it.',
  });
}

/** After a quick first turn, the stop hook can fire before the transcript exists at all. */
async function awaitSession(payload: Payload): Promise<Session | undefined> {
  const deadline = Date.now() + PATIENCE_MS;
  let session;
  while (!(session = await sessionOf(payload)) && Date.now() < deadline) await sleep(25);
  return session;
}

/** A prompt this soon after a stop is more likely a hook's reason for blocking it than a person's. */
const BLOCKED_MS = 700;

const onPrompt: HookHandler = async (context) => {
  const { payload, state } = context;
  const since = state.turn?.startedAt;
  if (isFromHarness(payload)) await continueTurn(context);
  else if (!isRepeat(context)) await beginTurn(context);
  const { pending } = state;
  state.pending = undefined;
  if (pending) return (await import('./start')).pendingReply(context, pending);
  return since === undefined || since === state.turn?.startedAt ? undefined : undoneReply(context, since);
};

const UNDID = { revert: 'reverted a turn', restore: 'restored earlier files', rewind: 'rewound to earlier files' };

/** An agent remembers its work as done, whatever has become of the files. */
function undoneReply({ repo, payload }: HookContext, since: number): Reply | undefined {
  const lines = undoneHereSince(repo, since).map(({ undoing, files, undo }) => {
    const what = undo ? 'took the last revert or restore back' : UNDID[undoing.how];
    return `- ${what}: ${someOf(
      files.map((path) => JSON.stringify(path)),
      10,
    )}`;
  });
  if (lines.length === 0) return undefined;
  const warning =
    'Work that you remember in these files may be undone. Read them again, and redo nothing unless asked.';
  return contextReply(
    payload,
    [`${CAIRN_PREFIX} Since your last turn began, Cairn has:`, ...lines.slice(-5), warning].join('\n'),
  );
}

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
    ...(hasOptedIn(repo) && (await (await import('./milestone')).milestoneAtPrompt(context, baseline))),
  };
  const { releasedAt } = state;
  Object.assign(state, { turn, otherwise: undefined, releasedAt: undefined });

  if (!earlier || releasedAt === undefined || at === undefined || !hooksOf(payload).sendsBlockAsPrompt) return;
  const continued = { ...earlier, optedOut: earlier.optedOut || optedOut, recorded: baseline, stoppedAt: undefined };
  if (at - releasedAt < BLOCKED_MS) Object.assign(state, { turn: continued, otherwise: { turn, continues: false } });
  else state.otherwise = { turn: continued, continues: true };
}

const onStop: HookHandler = async (context) => {
  const { payload, session, state } = context;
  const began = Date.now();
  if (state.otherwise?.continues === payload.afterBlock) state.turn = state.otherwise.turn;
  state.otherwise = undefined;
  if (state.turn && missedPrompt(context))
    Object.assign(state.turn, { baseline: undefined, carried: undefined, recorded: undefined });

  const files = tryCapture(context, `After ${turnOf(context)}`);
  let offer: Offer | undefined;
  try {
    if (!session) throw new CairnError('missing-transcript', `The transcript ${payload.path} is missing or empty.`);
    await awaitLastMessage(payload);
    await saveEvents(context, { files, interrupted: false });
    if (hasOptedIn(context.repo)) offer = await (await import('./milestone')).offerMilestone(context);
  } finally {
    await files;
    if (!offer?.blocks) {
      context.alongside(closeTurn(context));
      state.releasedAt = payload.at && payload.at + Date.now() - began;
    }
  }
  return offer?.reply;
};

/** No prompt hook ran for this turn, so the last turn's baseline would make a person's edits since into its work. */
function missedPrompt({ payload, state }: HookContext): boolean {
  const stoppedAt = state.turn?.stoppedAt;
  return stoppedAt !== undefined && !payload.afterBlock && Date.now() - stoppedAt > REPEAT_MS;
}

const onCompact: HookHandler = async (context) => {
  if (context.payload.interrupted) return onStop(context);
  if (hooksOf(context.payload).startsOnce) Object.assign(context.state, { pending: [], reading: undefined });
  await saveEvents(context);
  return undefined;
};

const onEnd: HookHandler = async (context) => {
  const { repo, payload, state, report } = context;
  if (!state.turn) {
    state.pending = undefined;
    await (await import('../../recording/binding')).returnPendingResume(repo, payload, state.reading).catch(report);
  }
  const open = state.turn !== undefined && state.turn.stoppedAt === undefined;
  state.releasedAt = undefined;
  // An agent gives this hook little time, so first say that the turn is over.
  if (open) await closeTurn(context);
  await saveEvents(
    context,
    open ? { files: tryCapture(context, `After ${turnOf(context)}`), interrupted: true } : undefined,
  );
  return undefined;
};

async function closeTurn({ repo, payload, state }: HookContext): Promise<void> {
  if (!state.turn) return;
  state.turn.stoppedAt = Date.now();
  await recordSpan(repo, payload, 'end');
}
