import { lockOnAllRefs } from '../git/locks';
import { startMaintenance } from '../git/maintenance';
import { listRefs, updateRefs } from '../git/refs';
import { numberSetting, type Repo } from '../git/repo';
import { git } from '../git/run';
import { clearLeftovers } from '../git/scratch';
import { CairnError, isReadOnly } from '../platform/errors';
import { shortId } from '../platform/text';
import { stateFile, UNFINISHED_WRITES } from '../state/store';
import { captioned, dropCaptions, readCaptions } from './captions';
import { listOfRemovedWorktrees, readLedger, writeLedger } from './ledger';
import { CHECKPOINT_REFS, checkpointRef, isTemporary, type Checkpoint } from './model';
import { spaceLimit } from './settings';
import { listCheckpoints, readCheckpoint, withCheckpointLock } from './store';

export interface Pruning {
  pruned: Checkpoint[];
  /** How many Checkpoints of worktrees that were removed go with them. */
  orphaned: number;
  /** What Git frees when it next collects garbage. */
  bytes: number;
}

const DAY_MS = 24 * 60 * 60_000;

/** The disk space that these Checkpoints take beyond what the project's own history, and `besides`, keep anyway. */
async function spaceUsed(repo: Repo, ids: string[], besides: string[] = []): Promise<number> {
  if (ids.length === 0) return 0;
  const input = [...ids, ...besides.map((id) => `^${id}`), ''].join('\n');
  const history = ['--ignore-missing', '--not', 'HEAD', '--branches', '--tags', '--remotes', '--'];
  const args = [
    'rev-list',
    '--objects-edge-aggressive',
    '--no-object-names',
    '--missing=allow-any',
    '--stdin',
    ...history,
  ];
  const objects = (await git(repo, args, { input })).replace(/^-.*\n?/gm, '');
  const sizes = await git(repo, ['cat-file', '--batch-check=%(objectsize:disk)', '--buffer'], { input: objects });
  return sizes.split('\n').reduce((sum, size) => sum + (Number(size) || 0), 0);
}

export async function checkpointUsage(
  repo: Repo,
): Promise<{ count: number; bytes: number; limit: number; newest: Checkpoint | null }> {
  const ledger = await readLedger(repo);
  const refs = ledger ? await listRefs(repo, `${CHECKPOINT_REFS}${ledger.worktree}/`) : new Map<string, string>();
  const numbered = [...refs]
    .map(([ref, id]) => ({ number: Number(ref.slice(ref.lastIndexOf('/') + 1)), id }))
    .sort((a, b) => a.number - b.number);
  const [last, bytes] = [numbered.at(-1), await measure(repo, numbered)];
  const newest = last && (await readCheckpoint(repo, last.id));
  return {
    count: numbered.length,
    bytes,
    limit: spaceLimit(repo).bytes,
    newest: newest ? captioned(newest, readCaptions(repo)) : null,
  };
}

/** Measuring a few takes no time. Of more, only those since the last measurement are measured, until some are pruned. */
const MEASURED_WHOLE = 50;

/** `checkpoints` are oldest first. */
async function measure(repo: Repo, checkpoints: { id: string }[]): Promise<number> {
  const ids = checkpoints.map(({ id }) => id);
  if (ids.length <= MEASURED_WHOLE) return spaceUsed(repo, ids);
  const file = stateFile(repo, 'space');
  const known = file.glance();
  const { count, bytes } = known && ids[known.count - 1] === known.newest ? known : { count: 0, bytes: 0 };
  if (count === ids.length) return bytes;
  const now = {
    count: ids.length,
    newest: ids.at(-1) ?? '',
    bytes: bytes + (await spaceUsed(repo, ids.slice(count), ids.slice(Math.max(0, count - 3), count))),
  };
  await file.writeUnlessNewer(now).catch((error: unknown) => {
    if (!isReadOnly(error)) throw error;
  });
  return now.bytes;
}

/** Applies retention now, to this worktree and to those that no longer exist. Or else prunes the `chosen` ones. */
export function pruneCheckpoints(
  repo: Repo,
  { dryRun = false, chosen }: { dryRun?: boolean; chosen?: Checkpoint[] } = {},
): Promise<Pruning> {
  const prune = async () => {
    const [all, orphans] = await Promise.all([listCheckpoints(repo), chosen ? [] : expiredOrphans(repo)]);
    const pruned = chosen ?? (await expired(repo, all));
    const kept = all.filter((checkpoint) => !pruned.includes(checkpoint));
    const bytes = await spaceUsed(repo, idsOf([...pruned, ...orphans]), idsOf(kept));
    if (!dryRun) {
      await remove(repo, pruned);
      await removeOrphans(repo, orphans);
      await clearLeftovers(repo, UNFINISHED_WRITES);
    }
    return { pruned, orphaned: orphans.length, bytes };
  };
  return dryRun ? prune() : withCheckpointLock(repo, prune);
}

/** The same Checkpoints, each once, if all of them are this worktree's or a removed one's. */
export async function requireDeletable(repo: Repo, chosen: { id: string; kind: string }[]): Promise<Checkpoint[]> {
  const deletable = await Promise.all([listCheckpoints(repo), listOfRemovedWorktrees(repo)]);
  const ours = deletable.flat().filter(({ id }) => chosen.some((each) => each.id === id));
  const other = chosen.find(({ id }) => !ours.some((each) => each.id === id));
  if (!other) return ours;
  throw other.kind === 'claudekit'
    ? new CairnError('not-ours', "Cairn never changes claudekit's stashes.", { hint: 'Use `git stash drop`.' })
    : new CairnError('unknown-checkpoint', `Checkpoint ${shortId(other.id)} is not in this worktree's list.`);
}

export function deleteCheckpoints(repo: Repo, checkpoints: Checkpoint[]): Promise<void> {
  return withCheckpointLock(repo, () => remove(repo, checkpoints));
}

/** The caller holds the lock. */
export async function applyRetention(repo: Repo): Promise<void> {
  // Pruning can wait for the next Checkpoint. The turn or the restore that it would hold up cannot.
  if (lockOnAllRefs(repo) !== undefined) return;
  await remove(repo, await expired(repo, await listCheckpoints(repo)));
  await removeOrphans(repo, await expiredOrphans(repo));
  const ledger = await readLedger(repo);
  if (ledger) await writeLedger(repo, { ...ledger, unpruned: undefined });
  await clearLeftovers(repo, UNFINISHED_WRITES);
  startMaintenance(repo);
}

const idsOf = (checkpoints: Checkpoint[]) => checkpoints.map(({ id }) => id);

const cutoff = (repo: Repo) => Date.now() - numberSetting(repo, 'cairn.keepDays', 14) * DAY_MS;

async function expired(repo: Repo, all: Checkpoint[]): Promise<Checkpoint[]> {
  const temporary = all.filter(({ kind }) => isTemporary(kind));
  const automatic = temporary.filter(({ kind }) => kind === 'auto');
  const surplus = new Set(automatic.slice(numberSetting(repo, 'cairn.maxCheckpoints', Infinity)));
  const [always, oldest] = [numberSetting(repo, 'cairn.keepCheckpoints', 100), cutoff(repo)];
  const recent = temporary
    .filter((checkpoint) => !surplus.has(checkpoint))
    .filter(({ createdAt }, index) => index < always || Date.parse(createdAt) >= oldest);
  // The next turn starts from the newest automatic Checkpoint, and `undo` from the newest safety one.
  const needed = [automatic[0], temporary.find(({ kind }) => kind === 'safety')];
  const kept = new Set([...needed, ...(await newestThatFit(repo, recent))]);
  return temporary.filter((checkpoint) => !kept.has(checkpoint));
}

async function newestThatFit(repo: Repo, checkpoints: Checkpoint[]): Promise<Checkpoint[]> {
  const limit = spaceLimit(repo).bytes - spaceLimit(repo).slack;
  const fit = async (count: number) => (await spaceUsed(repo, idsOf(checkpoints.slice(0, count)))) <= limit;
  // Uncompressed and with nothing shared, they would take this much. Usually that settles it without asking Git.
  const atMost = checkpoints.reduce((sum, { bytes }) => sum + bytes, 0);
  if (atMost <= limit || (await fit(checkpoints.length))) return checkpoints;
  let [fitting, tooMany] = [0, checkpoints.length];
  while (tooMany - fitting > 1) {
    const middle = (fitting + tooMany) >> 1;
    if (await fit(middle)) fitting = middle;
    else tooMany = middle;
  }
  return checkpoints.slice(0, fitting);
}

/** Deletes refs only. `git gc --prune=now` would also destroy the user's own recoverable objects. */
async function remove(repo: Repo, checkpoints: Checkpoint[]): Promise<void> {
  if (checkpoints.length === 0) return;
  const ledger = await readLedger(repo);
  // Once its ref is gone, only the ledger tells that a number was given.
  if (ledger) await writeLedger(repo, ledger);
  if (!(await deleteRefs(repo, checkpoints, ledger?.worktree)))
    throw new CairnError('unknown-checkpoint', 'That Checkpoint is gone already.');
  const gone = new Set(idsOf(checkpoints));
  await dropCaptions(repo, (id) => gone.has(id));
}

/** Another worktree may prune the same ones first. */
async function removeOrphans(repo: Repo, orphans: Checkpoint[]): Promise<void> {
  if (orphans.length > 0) await deleteRefs(repo, orphans);
}

const deleteRefs = (repo: Repo, checkpoints: Checkpoint[], own = '') =>
  updateRefs(
    repo,
    checkpoints.map(({ id, number, removedWorktree = own }) => ({
      ref: checkpointRef(removedWorktree, number),
      from: id,
      to: undefined,
    })),
  );

/** A worktree whose folder is missing may only have been moved, so nothing of it goes unasked. */
async function expiredOrphans(repo: Repo): Promise<Checkpoint[]> {
  const orphans = await listOfRemovedWorktrees(repo, { missing: false });
  return orphans.filter(({ kind, createdAt }) => isTemporary(kind) && Date.parse(createdAt) < cutoff(repo));
}
