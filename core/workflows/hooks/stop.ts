import { hasOptedIn } from '../../milestones/model';
import { CairnError } from '../../platform/errors';
import { recordSpan } from '../../recording/under-way';
import { saveEvents, tryCapture, turnOf, type HookContext, type HookHandler } from './context';
import type { Offer } from './milestone';
import { REPEAT_MS } from './payload';
import { awaitLastMessage } from './transcript';

export const onStop: HookHandler = async (context) => {
  const { payload, session, state } = context;
  const began = Date.now();
  if (state.otherwise?.continues === payload.afterBlock) state.turn = state.otherwise.turn;
  state.otherwise = undefined;
  if (state.turn && missedPrompt(context)) Object.assign(state.turn, { baseline: undefined, recorded: undefined });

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

export const onCompact: HookHandler = async (context) => {
  // Codex reports an interrupt here, and no stop follows it.
  if (context.payload.name === 'Interrupt') return onStop(context);
  await saveEvents(context);
  return undefined;
};

export const onEnd: HookHandler = async (context) => {
  const { state } = context;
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
