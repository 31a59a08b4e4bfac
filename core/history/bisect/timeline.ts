import { fingerprintId, writeFingerprint } from '../../checkpoints/fingerprint';
import type { Checkpoint, CheckpointState } from '../../checkpoints/model';
import { treeEdits, type Snapshot } from '../../checkpoints/snapshot';
import { listCheckpoints } from '../../checkpoints/store';
import { currentGitBranch, renamings } from '../../git/branches';
import { importTree } from '../../git/fast-import';
import { readObjects } from '../../git/objects';
import type { Repo } from '../../git/repo';
import { CairnError } from '../../platform/errors';
import { logPoints, readPoints, sessionKey, type Point } from '../../points/log';
import type { FileChange } from '../../points/manifest';
import { resolvePoint } from '../../points/names';
import { gitBranchesOf, gitBranchOf } from '../../recording/carried';

// A place in time is the number of one of this worktree's Checkpoints, or a fraction between two.

/** Files that a command can be run on. */
export interface Files {
  /** A tree or commit, in which the `raw` paths are the bytes on disk. */
  tree: string;
  raw: string[];
  head: string | null;
}

/** The files as they were from one place in time to another. */
export interface Stop extends Files {
  fingerprint: string;
  /** Their tree as Git would commit it. */
  committed: string;
  /** Null for the files as they are now. */
  checkpoint: number | null;
  from: number;
  to: number;
}

export interface Turn {
  /** The first of its Points that changed a file, else its last. */
  point: Point;
  /** That Point and those before it in its Session, newest first. */
  history: () => string[];
  /** Its own changes. Undefined where they were not all recorded. */
  changes: FileChange[] | undefined;
  start: number;
  end: number;
}

export interface Timeline {
  turns: Turn[];
  /** Oldest first, and no two neighbours alike. The last is the files as they are. */
  stops: Stop[];
}

/** The turns of this Git branch since the Point `good`, and the files around each. It writes objects to `scratch`. */
export async function readTimeline(scratch: Repo, now: Snapshot, good: string | undefined): Promise<Timeline> {
  const [points, checkpoints] = await Promise.all([logPoints(scratch), listCheckpoints(scratch)]);
  const numbers = new Map(checkpoints.map(({ id, number }) => [id, number]));
  const placeOf = ({ manifest, createdAt }: Point) =>
    numbers.get(manifest?.git.checkpoint ?? '') ??
    (checkpoints.find((each) => Date.parse(each.createdAt) <= Date.parse(createdAt))?.number ?? 0) + 0.5;
  const [first] = good === undefined ? [] : await readPoints(scratch, [await resolvePoint(scratch, good)]);
  const since = first ? placeOf(first) : -Infinity;

  const sessions = groupBy(
    points.filter(({ kind }) => kind === 'turn'),
    sessionKey,
  );
  const isHere = await onThisBranch(scratch, sessions);
  const turns = sessions
    .flatMap((session) =>
      groupBy(session.filter(isHere), ({ id, manifest }) => manifest?.changes?.baseline ?? id).map((own): Turn => {
        const point = own.findLast(({ manifest }) => manifest?.changes?.files.length) ?? own[0];
        const recorded = own.toReversed().map(({ manifest }) => manifest?.changes);
        const end = placeOf(own[0]);
        return {
          point,
          history: () => session.slice(session.indexOf(point)).map(({ id }) => id),
          changes: recorded.every((each) => each && !each.omitted)
            ? recorded.flatMap((each) => each?.files ?? [])
            : undefined,
          start: numbers.get(recorded[0]?.baseline ?? '') ?? end - 0.25,
          end,
        };
      }),
    )
    .filter(({ end }) => end > since)
    .sort((a, b) => a.end - b.end);

  const wanted = new Set([since, ...turns.flatMap(({ start, end }) => [start, end])]);
  const past = await stopsAt(
    scratch,
    checkpoints.filter(({ number }) => number >= since && wanted.has(number)).reverse(),
  );
  if (past.length === 0) {
    throw new CairnError(
      'no-turns',
      `No turn on this Git branch${first ? ' since that Point' : ''} has a Checkpoint here.`,
      {
        hint: 'Turns that were imported, fetched or pruned have none. For commits, use `git bisect`.',
        next: { action: 'list-points' },
      },
    );
  }
  const stops: Stop[] = [];
  for (const stop of [...past, await stopNow(scratch, now)]) {
    const last = stops.at(-1);
    if (last?.fingerprint === stop.fingerprint) stops[stops.length - 1] = { ...stop, from: last.from };
    else stops.push(stop);
  }
  return { turns, stops };
}

function groupBy(points: Point[], keyOf: (point: Point) => string | undefined): [Point, ...Point[]][] {
  const groups = new Map<string | undefined, [Point, ...Point[]]>();
  for (const point of points) if (!groups.get(keyOf(point))?.push(point)) groups.set(keyOf(point), [point]);
  return [...groups.values()];
}

/** Tests for a turn that was made on this Git branch or on none that is known, or whose work was carried here. */
async function onThisBranch(repo: Repo, sessions: Point[][]): Promise<(point: Point) => boolean> {
  const stretches = sessions.flatMap((session) => groupBy(session, gitBranchOf));
  const [current, renamed, homes] = await Promise.all([
    currentGitBranch(repo),
    renamings(repo),
    gitBranchesOf(repo, stretches),
  ]);
  const carried = new Set(stretches.filter((_, at) => homes[at] === current).flat());
  return (point) => {
    const branch = gitBranchOf(point);
    return branch === undefined || carried.has(point) || renamed(branch, Date.parse(point.createdAt)) === current;
  };
}

async function stopsAt(repo: Repo, checkpoints: Checkpoint[]): Promise<Stop[]> {
  const objects = await readObjects(
    repo,
    checkpoints.flatMap(({ id, head }) => [`${id}^{tree}`, `${id}^${head ? 2 : 1}:state.json`]),
  );
  return checkpoints.flatMap(({ number, head }, at) => {
    const [tree, state] = [objects[2 * at]?.id, objects[2 * at + 1]?.content];
    if (tree === undefined || !state) return [];
    const { raw, fingerprint: { tree: committed = tree, stamps = [] } = {} } = JSON.parse(
      state.toString(),
    ) as CheckpointState;
    const fingerprint = fingerprintId({ tree: committed, stamps });
    return { tree, raw, head, committed, fingerprint, checkpoint: number, from: number, to: number };
  });
}

async function stopNow(scratch: Repo, snapshot: Snapshot): Promise<Stop> {
  const { head = null, headTree } = snapshot.scan;
  const tree = await importTree(scratch, headTree, treeEdits(scratch, snapshot, new Set()));
  const fingerprint = await writeFingerprint(scratch, snapshot);
  const files = { tree, raw: snapshot.raw.map(({ path }) => path), head, committed: fingerprint.tree };
  return { ...files, fingerprint: fingerprintId(fingerprint), checkpoint: null, from: Infinity, to: Infinity };
}
