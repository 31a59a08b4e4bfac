import { shellOf } from '../agents/profiles';
import { fingerprintId, writeFingerprint } from '../checkpoints/fingerprint';
import { SKIP_REASONS, type Skipped } from '../checkpoints/model';
import { isSavepointPath } from '../checkpoints/scan';
import type { Snapshot } from '../checkpoints/snapshot';
import { readCheckpointState } from '../checkpoints/store';
import { evidenceFor } from '../evidence/runs';
import { lastResults, transcriptRuns } from '../evidence/transcript';
import { diffTrees, type TreeChange } from '../git/diff';
import { importTree, Mode } from '../git/fast-import';
import { committedAt, objectSizes, treeOf } from '../git/objects';
import type { Repo } from '../git/repo';
import { oneLine, quotePath } from '../platform/text';
import type { Capture, Turn } from '../recording/turn';
import { redact } from '../redaction/redact';
import { readLiveSession } from '../savepoints/drafting/live-session';
import type { Validation } from './model';

/** What has changed since a turn's baseline, compared as Git would commit it. */
export interface Work {
  /** The fingerprint of all files now. */
  fingerprint: string;
  /** HEAD's tree with `changes` applied. The gates judge this, and the commit is this. */
  tree: string;
  /** Against HEAD. */
  changes: TreeChange[];
  /** Changed since the baseline, but not in `changes`, since they were not read. */
  skipped: Skipped[];
  /** Submodules and nested repositories that appeared, moved or went. */
  repositories: string[];
  /** Uncommitted when the turn began. */
  dirtyBefore: string[];
  /** Changed both before the turn and during it. */
  mixed: string[];
  /** Changed, and no reason to refuse, but never committed. */
  notes: string[];
}

const isRepository = ({ before, after }: TreeChange) => [before?.mode, after?.mode].includes(Mode.submodule);

/** Writes the objects of the tree to `repo`. Undefined when the baseline has been pruned. */
export async function readWork(repo: Repo, snapshot: Snapshot, baseline: Capture): Promise<Work | undefined> {
  const { scan } = snapshot;
  const from = baseline.fingerprint;
  if (!(await objectSizes(repo, [from.tree])).has(from.tree)) return undefined;
  const now = await writeFingerprint(repo, snapshot);
  const [sinceBaseline, sinceHead, before, state] = await Promise.all([
    diffTrees(repo, from.tree, now.tree),
    diffTrees(repo, scan.headTree, now.tree),
    treeOf(repo, baseline.head).then((tree) => diffTrees(repo, tree, from.tree)),
    readCheckpointState(repo, baseline.checkpoint),
  ]);
  if (!state) return undefined;

  // What is uncommitted in a submodule is no part of a commit here.
  const ofFile = ({ path }: { path: string }) => !scan.submodules.some((submodule) => submodule.path === path);
  const stampsBefore = new Map(from.stamps.filter(ofFile).map(({ path, stamp }) => [path, stamp]));
  const restamped = now.stamps
    .filter(ofFile)
    .filter(({ path, stamp }) => stampsBefore.get(path) !== stamp)
    .map(({ path }) => path);
  const hidden = new Set(scan.hidden);
  const touched = new Set([...sinceBaseline.map(({ path }) => path), ...restamped]);
  const own = sinceHead.filter(({ path }) => touched.has(path) && !hidden.has(path) && !isSavepointPath(path));
  const changes = own.filter((change) => !isRepository(change));
  const skipped = snapshot.skipped.filter(
    ({ path, stamp }) => stamp && ofFile({ path }) && touched.has(path) && !hidden.has(path),
  );

  // A stamp is either on a file too large to read, or on one that the user hid from Git, which is not dirt.
  const unread = state.skipped.filter(({ path }) => stampsBefore.has(path));
  const dirty = new Set([...before, ...state.index, ...unread].map(({ path }) => path));
  const unseen = snapshot.skipped.filter(({ path, stamp }) => !(stamp && ofFile({ path })) && !touched.has(path));
  const edits = [
    ...changes.filter(({ after }) => !after).map(({ path }) => ({ path })),
    ...changes.flatMap(({ path, after }) => (after ? { path, ...after } : [])),
  ];
  return {
    fingerprint: fingerprintId(now),
    tree: edits.length === 0 ? scan.headTree : await importTree(repo, scan.headTree, edits),
    changes,
    skipped: skipped.map(({ path, reason }) => ({ path, reason })),
    repositories: own.filter(isRepository).map(({ path }) => path),
    dirtyBefore: [...dirty].filter((path) => !isSavepointPath(path)).sort(),
    mixed: [...touched].filter((path) => !hidden.has(path) && (dirty.has(path) || stampsBefore.has(path))).sort(),
    notes: [
      ...restamped
        .filter((path) => hidden.has(path))
        .map((path) => `${quotePath(path)} is left out: it is marked assume-unchanged or skip-worktree.`),
      ...unseen.map(({ path, reason }) => `${quotePath(path)} is left out: ${SKIP_REASONS[reason]}.`),
    ],
  };
}

/** Each command's latest result on these files, among those recorded and those still only in the turn's transcript. */
export async function observedValidation(
  repo: Repo,
  turn: Turn,
  fingerprint: string,
): Promise<{ validation: Validation[]; unrepeated: Validation[]; notes: string[] }> {
  const { live, unread } = await readLiveSession(repo, { key: turn.session });
  const [unrecorded, overtaken] = live
    ? await Promise.all([
        transcriptRuns(repo, shellOf(live.session), live.actions),
        lastResults(repo, shellOf(live.session), live.actions),
      ])
    : [[], []];
  const runs = [...evidenceFor(repo, fingerprint), ...unrecorded];
  const current = latestOfEach(runs.filter((run) => run.fingerprint === fingerprint));
  const failed = [...latestOfEach([...runs, ...overtaken])].flatMap(([key, run]) =>
    run.exitCode === 0 || current.has(key) ? [] : run,
  );
  const since = failed.length > 0 ? await committedAt(repo, 'HEAD') : 0;
  const withoutTime = ({ command, folder, exitCode }: Validation) => ({ command, folder, exitCode });
  return {
    validation: [...current.values()].map(withoutTime),
    unrepeated: failed.filter(({ at }) => Date.parse(at) >= since).map(withoutTime),
    notes:
      unread === undefined
        ? (live?.warnings ?? [])
        : [`Test results in the agent's transcript were not checked. ${unread}`],
  };
}

const latestOfEach = (runs: (Validation & { at: string })[]) =>
  new Map(
    runs
      .toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at))
      .map((run) => ({ ...run, command: redact(run.command).text }))
      .map((run) => [`${run.folder}\0${run.command}`, run]),
  );

export const describeValidation = ({ command, folder, exitCode }: Validation): string =>
  oneLine(`${exitCode === 0 ? 'passed' : `failed (exit ${exitCode})`}: ${command}${folder && ` (in ${folder})`}`, 200);
