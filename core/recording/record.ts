import { setImmediate } from 'node:timers/promises';
import { shellOf } from '../agents/profiles';
import type { Session, SessionEvent } from '../agents/session';
import { LatestTurn } from '../agents/turns';
import { recordTranscriptRuns, trackActions, type Action } from '../evidence/transcript';
import { objectSizes } from '../git/objects';
import type { Repo } from '../git/repo';
import { storedId } from '../points/encode';
import type { Changes } from '../points/manifest';
import { ownWork } from './attribution';
import { changesBetween } from './changes';
import type { Hindsight } from './hindsight';
import { saveSession, type SavedSession } from './save-session';
import type { Capture, Turn } from './turn';

export interface TurnEnd {
  /** The files now. It is awaited late, so the transcript is read while Git scans. */
  files: Promise<Capture | undefined>;
  /** No hook said when the agent stopped, so a person may have edited since. */
  interrupted: boolean;
  /** Its events since it last stopped, where a Point in mid-turn may have taken some. */
  events?: SessionEvent[] | undefined;
  /** For a turn that has no baseline here: what can be told of its work afterwards. */
  hindsight?: Hindsight | undefined;
}

/** A file written this long after the agent's last event may still be its work. */
const SETTLING_MS = 2000;

/** Stores a Session's new events as a `turn` Point, with what the turn did to the files since its last Point. */
export async function recordTurn(
  repo: Repo,
  session: Session,
  turn: Turn | undefined,
  end: TurnEnd,
): Promise<SavedSession> {
  let extra: Promise<PromiseSettledResult<void>[]> | undefined;
  const actions: Action[] = [];
  const latest = new LatestTurn();
  const saved = await saveSession(repo, session, {
    kind: 'turn',
    worksHere: true,
    written: end.hindsight?.written,
    onEvents: (events) => {
      trackActions(actions, events);
      latest.see(events);
    },
    git: async () => {
      const { head, branch, checkpoint } = (await end.files) ?? {};
      return { head, branch, checkpoint };
    },
    changes: async () => {
      const now = await end.files;
      // The transcript can have grown since `end.events` was read.
      const known = new Set(end.events?.map(({ id }) => storedId(id)));
      const events = [...(end.events ?? []), ...latest.events.filter(({ id }) => !known.has(id))];
      const changes = turn ? await changesOf(repo, session, turn, { ...end, events, now }) : end.hindsight?.changes;
      // This holds with or without the Point, so it is written while Git stores that.
      extra = setImmediate().then(() =>
        Promise.allSettled([recordTranscriptRuns(repo, shellOf(session), actions, now?.fingerprint)]),
      );
      return changes;
    },
  }).finally(() => extra);
  if (turn) turn.recorded = (await end.files) ?? turn.recorded;
  for (const each of (await extra) ?? []) if (each.status === 'rejected') throw each.reason;
  return saved;
}

/** The turn's own changes since its last Point. */
export async function changesOf(
  repo: Repo,
  session: Session,
  { baseline, recorded = baseline, startedAt }: Turn,
  { events, now, interrupted }: { events: SessionEvent[]; now: Capture | undefined; interrupted: boolean },
): Promise<Changes | undefined> {
  if (!baseline || !recorded || !now) return undefined;
  const lastActive = events.reduce(
    (last, { role, at = '' }) => (role === 'user' ? last : Math.max(last, Date.parse(at) || 0)),
    startedAt,
  );
  const until = interrupted ? lastActive + SETTLING_MS : Date.now();
  const sieve = ownWork(repo, { session, events, since: startedAt, until, from: recorded, to: now });
  const difference = await changesBetween(repo, recorded, now, sieve).catch(async (error: unknown) => {
    // The baseline was pruned while the Session lay idle. Its events are still worth saving.
    if ((await objectSizes(repo, [recorded.checkpoint])).size > 0) throw error;
    return undefined;
  });
  return difference && { baseline: baseline.checkpoint, ...difference };
}
