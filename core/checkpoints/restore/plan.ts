import { Mode } from '../../git/fast-import';
import { objectSizes } from '../../git/objects';
import { fetchObjects } from '../../git/partial';
import type { Repo } from '../../git/repo';
import { downloading, git } from '../../git/run';
import { CairnError, hasCode } from '../../platform/errors';
import { lstatIfExists } from '../../platform/files';
import { findCheckpoint, latestCandidates, momentOf, type ListedCheckpoint } from '../find';
import type { Checkpoint, ResumeChange, Touched } from '../model';
import { foldersAbove, toRepoPaths, within } from '../paths';
import { ignoredBy } from '../render';
import { idsOnDisk, leftBy } from '../retrace';
import { scanWorktree, type Scan } from '../scan';
import { snapshotOf, type Snapshot } from '../snapshot';
import { listCheckpoints, missingObject, stateOf } from '../store';
import { changesNothing, type RestorePlan, type RestoreRequest } from './model';
import { planStaging } from './staging';
import { planSteps, type SeenStep } from './steps';

export interface RestoreOptions {
  /** As the user gave them: absolute, or relative to their folder. */
  paths?: string[];
  staged?: boolean;
}

/** Plans a restore of a Checkpoint. `latest` is the newest one, other than a safety one, that differs from the files now. */
export async function planRestore(repo: Repo, name: string, options: RestoreOptions = {}): Promise<RestorePlan> {
  const paths = options.paths?.length ? toRepoPaths(repo, options.paths) : undefined;
  const [snapshotFor, checkpoints] = await Promise.all([snapshotTaker(repo), choices(repo, name)]);
  for (const checkpoint of checkpoints) {
    const source = await momentOf(repo, checkpoint);
    const request = { source, paths, staged: options.staged, description: `Before restoring ${source.name}` };
    const { plan } = await planFrom(repo, await snapshotFor(request), request);
    if (name === 'latest' && changesNothing(plan)) continue;
    await requireKnownPaths(repo, plan);
    return plan;
  }
  const message =
    checkpoints.length === 0 ? 'There is no Checkpoint yet.' : 'No Checkpoint differs from the files now.';
  throw new CairnError('nothing-to-restore', message, { next: { action: 'list-checkpoints' } });
}

async function choices(repo: Repo, name: string): Promise<ListedCheckpoint[]> {
  return name === 'latest' ? latestCandidates(repo) : [await findCheckpoint(repo, name)];
}

export interface UndoPlan extends RestorePlan {
  /** The safety Checkpoint of the restore that it takes back. */
  undoes: ListedCheckpoint;
}

/**
 * Plans taking back the last restore, revert or undo that changed a file, and any rewind since that changed none.
 * Edits made since to other files stay.
 */
export async function planUndo(repo: Repo): Promise<UndoPlan> {
  let last: { safety: Checkpoint; touched?: Touched } | undefined;
  const resumes: ResumeChange[] = [];
  for (const safety of (await listCheckpoints(repo)).filter(({ kind }) => kind === 'safety')) {
    const { touched, resumes: own = [], undo } = await stateOf(repo, safety);
    const changedFiles = !touched || touched.files.length + touched.index.length > 0;
    // A rewind that was undone by itself is over, as its undo is.
    if (undo && !changedFiles && last) break;
    if (changedFiles || own.length > 0) last = { safety, touched };
    resumes.push(...own.map((change) => ({ ...change, before: change.after, after: change.before })));
    if (changedFiles || undo) break;
  }
  if (!last) throw new CairnError('nothing-to-undo', 'There is no restore or revert to take back in this worktree.');
  const source = await momentOf(repo, last.safety);
  const description = `Before undoing to ${source.name}`;
  const plan = await planRequest(repo, { source, exactly: last.touched, undo: true, resumes, description });
  return { ...plan, edited: await editedSince(repo, plan), undoes: last.safety };
}

/** The files of an undo that are no longer as the restore left them. */
async function editedSince(repo: Repo, { request: { exactly }, steps }: RestorePlan): Promise<string[]> {
  if (!exactly?.left) return [];
  const ids = await idsOnDisk(repo, leftBy(exactly));
  return steps.filter(({ path, found }) => found?.id !== ids.get(path)).map(({ path }) => path);
}

/** Plans bringing any source into the worktree. Writes nothing. */
export async function planRequest(repo: Repo, request: RestoreRequest): Promise<RestorePlan> {
  const snapshotFor = await snapshotTaker(repo);
  return (await planFrom(repo, await snapshotFor(request), request)).plan;
}

export async function planFrom(
  repo: Repo,
  snapshot: Snapshot,
  request: RestoreRequest,
): Promise<{ plan: RestorePlan; seen: SeenStep[] }> {
  const { source, exactly } = request;
  const indexPaths = exactly?.index ?? (request.staged ? (request.paths ?? ['']) : []);
  const [{ steps: seen, kept }, indexSteps] = await Promise.all([
    planSteps(downloading(repo), snapshot, request),
    indexPaths.length > 0 ? planStaging(downloading(repo), snapshot, source, within(indexPaths)) : [],
  ]);
  const plan = {
    request,
    written: seen.filter(({ wanted }) => wanted).map(({ path }) => path),
    deleted: seen.filter(({ wanted }) => !wanted).map(({ path }) => path),
    kept,
    staged: [...new Set(indexSteps.map(({ path }) => path))],
    headChanged: (snapshot.scan.head ?? null) !== source.head,
    gitBranch: snapshot.scan.branch ?? null,
    steps: seen.map(({ path, found, wanted }) => ({ path, found, wanted })),
    indexSteps,
  };
  await requireObjects(repo, plan);
  return { plan, seen };
}

async function requireObjects(repo: Repo, { steps, indexSteps }: RestorePlan): Promise<void> {
  const needed = [...steps.map(({ path, wanted }) => ({ path, entry: wanted })), ...indexSteps].flatMap(
    ({ path, entry }) => (entry && entry.mode !== Mode.submodule ? { path, id: entry.id } : []),
  );
  const ids = needed.map(({ id }) => id);
  await fetchObjects(repo, ids);
  const present = await objectSizes(repo, ids);
  const lost = needed.find(({ id }) => !present.has(id));
  if (lost) throw missingObject(`the saved ${lost.path}`);
}

/** A mistyped path must not pass for one that needs no restoring. */
async function requireKnownPaths(repo: Repo, { request, steps, kept, staged }: RestorePlan): Promise<void> {
  const planned = [...steps.map(({ path }) => path), ...kept.map(({ path }) => path), ...staged];
  for (const path of request.paths ?? []) {
    if (path === '' || planned.some(within([path]))) continue;
    if ((await git(repo, ['ls-tree', request.source.tree, '--', path])) !== '') continue;
    const state = lstatIfExists(`${repo.root}/${path}`)
      ? ', and Git ignores it or it is empty'
      : ', and neither does the working tree';
    throw new CairnError('unknown-path', `${request.source.name} has no ${path}${state}.`, {
      next: { action: 'check-paths' },
    });
  }
}

/**
 * Looks at the files once, and gives the snapshot that a restore starts from. A lost ignore rule can put the files over
 * the limit of a Checkpoint, just when the way back is needed. Then untracked files that the restore leaves alone are skipped.
 */
export async function snapshotTaker(repo: Repo): Promise<(request: RestoreRequest) => Promise<Snapshot>> {
  const scan = await scanWorktree(repo);
  try {
    const whole = await snapshotOf(repo, scan);
    return () => Promise.resolve(whole);
  } catch (error) {
    if (!hasCode(error, 'checkpoint-too-large')) throw error;
    return (request) => withoutBystanders(repo, scan, request);
  }
}

async function withoutBystanders(repo: Repo, scan: Scan, request: RestoreRequest): Promise<Snapshot> {
  const { source, exactly, paths = [''] } = request;
  const tracked = new Set(scan.entries.filter(({ code }) => code !== '??').map(({ path }) => path));
  const untracked = scan.entries.map(({ path }) => path).filter((path) => !tracked.has(path) && !path.endsWith('/'));
  const chosen = within(exactly?.files ?? paths);
  const ignored = await ignoredBy(repo, source, exactly ? [] : untracked.filter(chosen));
  const bystanders = new Set(untracked.filter((path) => !chosen(path) || ignored.has(path)));
  const entries = scan.entries.filter(({ path }) => !bystanders.has(path));

  // Name a whole folder where nothing else in it changed.
  const shared = new Set(entries.flatMap(({ path }) => foldersAbove(path)));
  const names = [...bystanders].map((path) => foldersAbove(path).find((folder) => !shared.has(folder)) ?? path);
  const snapshot = await snapshotOf(repo, { ...scan, entries });
  const skipped = [...new Set(names)].map((path) => ({ path, reason: 'over-limit' as const }));
  return { ...snapshot, skipped: [...snapshot.skipped, ...skipped] };
}
