import { setImmediate } from 'node:timers/promises';
import { shellOf } from '../agents/profiles';
import type { Session } from '../agents/session';
import { recordTranscriptRuns, trackActions, type Action } from '../evidence/transcript';
import { diffTrees } from '../git/diff';
import { objectSizes } from '../git/objects';
import type { Repo } from '../git/repo';
import type { Changes } from '../points/manifest';
import { changedAt, changesBetween } from './changes';
import { addEdits } from './edits';
import type { Hindsight } from './hindsight';
import { saveSession, type SavedSession } from './save-session';
import type { Capture, Turn } from './turn';
import { othersActive } from './under-way';

export interface TurnEnd {
  /** The files now. It is awaited late, so the transcript is read while Git scans. */
  files: Promise<Capture | undefined>;
  /** No hook said when the agent stopped, so a person may have edited since. */
  interrupted: boolean;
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
  let lastActive = turn?.startedAt ?? 0;
  let extras: Promise<PromiseSettledResult<void>[]> | undefined;
  const actions: Action[] = [];
  const saved = await saveSession(repo, session, {
    kind: 'turn',
    worksHere: true,
    written: () => end.hindsight?.written ?? [],
    onEvents: (events) => {
      trackActions(actions, events);
      for (const { role, at } of events)
        if (role !== 'user' && at) lastActive = Math.max(lastActive, Date.parse(at) || 0);
    },
    git: async () => {
      const { head, branch, checkpoint } = (await end.files) ?? {};
      return { head, branch, checkpoint };
    },
    changes: async () => {
      const changes = turn ? await changesOf(repo, turn, await end.files) : end.hindsight?.changes;
      if (changes && end.interrupted)
        changes.files = changes.files.filter(({ path }) => changedAt(repo, path) <= lastActive + SETTLING_MS);
      // These hold with or without the Point, so they are written while Git stores it.
      const now = await end.files;
      extras = setImmediate().then(() =>
        Promise.allSettled([
          uncommitted(repo, changes, turn, now).then((paths) =>
            addEdits(repo, session, [...paths, ...(end.hindsight?.written ?? [])]),
          ),
          recordTranscriptRuns(repo, shellOf(session), actions, now?.fingerprint),
        ]),
      );
      return changes;
    },
  }).finally(() => extras);
  if (turn) turn.recorded = (await end.files) ?? turn.recorded;
  for (const extra of (await extras) ?? []) if (extra.status === 'rejected') throw extra.reason;
  return saved;
}

/** What the turn itself committed, or pulled, must not earn it a later commit of the same path. */
async function uncommitted(repo: Repo, changes?: Changes, turn?: Turn, now?: Capture): Promise<string[]> {
  const paths = changes?.files.map(({ path }) => path) ?? [];
  if (paths.length === 0 || !now?.head || now.head === (turn?.recorded ?? turn?.baseline)?.head) return paths;
  const dirty = new Set((await diffTrees(repo, now.head, now.fingerprint.tree)).map(({ path }) => path));
  return paths.filter((path) => dirty.has(path));
}

export async function changesOf(repo: Repo, turn: Turn, now: Capture | undefined): Promise<Changes | undefined> {
  const { baseline, recorded = baseline } = turn;
  if (!baseline || !recorded || !now) return undefined;
  const difference = await changesBetween(repo, recorded, now).catch(async (error: unknown) => {
    // The baseline was pruned while the Session lay idle. Its events are still worth saving.
    if ((await objectSizes(repo, [recorded.checkpoint])).size > 0) throw error;
    return undefined;
  });
  const others = await othersActive(repo, turn.session.id, turn.startedAt);
  return difference && { baseline: baseline.checkpoint, ...difference, concurrent: others.length > 0 || undefined };
}
