import type { Session, SessionEvent } from '../agents/session';
import { writingsOf } from '../agents/writings';
import { headAt } from '../git/branches';
import { emptyTree, resolveCommit } from '../git/objects';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { parseStatus } from '../git/status';
import { lstatIfExists } from '../platform/files';
import type { Changes } from '../points/manifest';
import { ownWork, replay } from './attribution';
import { changedAt, changesBetween } from './changes';
import type { Capture } from './turn';
import { pathFinder, writtenPaths } from './whereabouts';

// What a turn did in a worktree that nobody knew it would enter, and that therefore has no baseline.

export interface Hindsight {
  /** Only the files whose earlier content is certain, since a revert goes back to that. */
  changes?: Changes;
  /** The others. */
  written: string[];
}

/** Whether anything has changed since then. It writes nothing, so it can be asked of any repository. */
export async function hasChangedSince(repo: Repo, since: number): Promise<boolean> {
  const [status, then, now] = await Promise.all([
    git(repo, ['status', '--porcelain=v2', '--no-renames', '--untracked-files=all', '--ignore-submodules', '-z']),
    headAt(repo, since),
    resolveCommit(repo, 'HEAD'),
  ]);
  return then !== now || parseStatus(status).entries.some(({ path }) => changedAt(repo, path) >= since);
}

/** `turn` is the events of one that began at `since`. Without Checkpoints there is no `now`. */
export async function lookBackOn(
  repo: Repo,
  session: Session,
  turn: SessionEvent[],
  since: number,
  now: Capture | undefined,
): Promise<Hindsight> {
  const find = pathFinder(repo, session);
  const edited = writtenPaths(turn, find);
  if (!now) return { written: edited };

  const head = (await headAt(repo, since)) ?? null;
  const baseline = head ?? emptyTree(repo);
  const { stamps } = now.fingerprint;
  const committed = { ...now, checkpoint: baseline, fingerprint: { tree: baseline, stamps }, at: undefined };
  const isNew = (lstatIfExists(repo.gitDir)?.birthtimeMs ?? 0) >= since && repo.gitDir !== repo.commonDir;
  const writings = writingsOf(turn);
  const own = ownWork(repo, { session, events: turn, since, until: Date.now(), from: { head }, to: now });
  let changed: string[] = [];
  const changes = await changesBetween(repo, committed, now, async (all, texts) => {
    const edits = await own(
      all.filter(({ path }) => changedAt(repo, path) >= since),
      texts,
    );
    changed = edits.map(({ path }) => path);
    // Where the calls lead from one side to the other, the file had no uncommitted change that a revert would lose.
    return edits.filter(({ path, before, after }) => {
      const steps = writings
        .filter((each) => find(each.path) === path)
        .map((each) => [each.before, each.after] as const);
      const [old, text] = [texts.get(before?.id), texts.get(after?.id)];
      return (
        isNew || (steps.length > 0 && old !== undefined && text !== undefined && replay(old, steps, text) === text)
      );
    });
  });
  const written = [...new Set([...edited, ...changed])].filter(
    (path) => !changes.files.some((file) => file.path === path),
  );
  const uncaptured =
    written.length > 0 ? written.slice(0, 100).map((path) => ({ path, reason: 'unseen-before' })) : undefined;
  return { written, ...(changes.files.length > 0 && { changes: { ...changes, baseline, uncaptured } }) };
}
