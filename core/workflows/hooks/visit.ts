import type { Session, SessionEvent } from '../../agents/session';
import { isUnrecordedHome } from '../../checkpoints/settings';
import { repoAt } from '../../git/repo';
import { recordFailure } from '../../recording/activity';
import { hasChangedSince, lookBackOn } from '../../recording/hindsight';
import { changesOf } from '../../recording/record';
import { latestTurn, saysNotToCommit } from '../../recording/turn';
import { listSpans, recordSpan } from '../../recording/under-way';
import { noteWhereabouts } from '../../recording/whereabouts';
import { stateFile } from '../../state/store';
import { awaitLastMessage, inRepository, saveEvents, tryCapture, turnOf, type HookContext } from './event';

// A turn in a worktree other than the one where its hooks ran.

type Visitor = Pick<HookContext, 'payload' | 'session'> & { home: HookContext['repo'] | undefined };

export interface Visit {
  turn: SessionEvent[];
  since: number;
  /**
   * What points to this worktree: an edit call, a shell command that names it, or only a shell command in the plain
   * folder around it. Without a sign, what changed there is somebody else's work.
   */
  sign: 'edited' | 'named' | 'near' | 'none';
  interrupted: boolean;
}

/** A worktree that cannot even be opened has no state to say so in, so the failure is kept in the Session's own. */
async function open(root: string, { payload, home }: Visitor) {
  try {
    const repo = await repoAt(root);
    return repo && !isUnrecordedHome(repo) ? repo : undefined;
  } catch (error) {
    if (home) await recordFailure(home, payload.agent, 'stop', error);
    return undefined;
  }
}

export async function takeBaseline(root: string, visitor: Visitor): Promise<void> {
  const repo = await open(root, visitor);
  if (!repo) return;
  await inRepository(repo, 'prompt', visitor, async (context) => {
    const { agent, id, path, prompt } = context.payload;
    const baseline = await tryCapture(context, `Before ${turnOf(context)}`);
    const optedOut = saysNotToCommit(prompt);
    context.state.turn = { session: { agent, id, path }, startedAt: Date.now(), prompt: '', optedOut, baseline };
  });
}

/** Makes a Point if the turn changed the worktree's files, and says whether it did. */
export async function recordVisit(
  root: string,
  visitor: Visitor & { session: Session },
  visit: Visit,
): Promise<boolean> {
  const { session, payload } = visitor;
  const { since, sign, interrupted } = visit;
  const repo = await open(root, visitor);
  if (!repo) return false;
  const isHome = root === visitor.home?.root;
  const isPrepared = (latestTurn(repo, payload.id)?.startedAt ?? 0) >= since;
  const isCandidate = sign !== 'none';
  // Nothing is written to a repository that the turn only looked at.
  if (!isPrepared && !isHome && !(sign === 'edited' || (isCandidate && (await hasChangedSince(repo, since)))))
    return false;

  const recorded = await inRepository(repo, 'stop', visitor, async (context) => {
    const { state } = context;
    if (!isPrepared) state.turn = undefined;
    if (state.turn) state.turn.stoppedAt = Date.now();
    if (listSpans(repo).some(({ id, to }) => id === payload.id && to === undefined))
      await recordSpan(repo, payload, 'end');
    if (!isCandidate) return false;
    const now = await tryCapture(context, `After ${turnOf(context)}`);
    if (!state.turn?.baseline) state.turn = undefined;
    const hindsight = state.turn ? undefined : await lookBackOn(repo, session, visit.turn, since, now);
    const changes = state.turn
      ? await changesOf(repo, session, state.turn, { events: visit.turn, now, interrupted })
      : hindsight?.changes;
    if (sign !== 'edited' && !changes?.files.length && !hindsight?.written.length) return false;
    if (!interrupted) await awaitLastMessage(payload);
    await noteWhereabouts(repo, session);
    await saveEvents(context, { files: Promise.resolve(now), interrupted, hindsight, events: visit.turn });
    return true;
  });
  return recorded === true;
}

/** Tells `status` in these worktrees of a turn that changed files in no repository, or changed none at all. */
export async function noteUnrecorded(
  roots: string[],
  { agent, id, cwd = '' }: Session,
  files: string[],
): Promise<void> {
  for (const root of roots) {
    const repo = await repoAt(root);
    const note = { at: new Date().toISOString(), agent, id, folder: cwd, files: files.slice(0, 20) };
    if (repo) await stateFile(repo, 'unrecorded').writeUnlessNewer(note);
  }
}
