import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { listRefs, updateRefs } from '../git/refs';
import { numberSetting, type Repo } from '../git/repo';
import { git } from '../git/run';
import { clearLeftovers } from '../git/scratch';
import { CairnError } from '../platform/errors';
import { ifExists, readState, writeState } from '../platform/files';
import { MB, shortId } from '../platform/text';
import { dropCaptions } from './captions';
import type { Checkpoint } from './model';
import { checkpointRef, ledgerPath, listCheckpoints, readLedger, withCheckpointLock, type Ledger } from './store';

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
): Promise<{ count: number; bytes: number; newest: Checkpoint | null }> {
  const all = await listCheckpoints(repo);
  return { count: all.length, bytes: await spaceUsed(repo, idsOf(all)), newest: all[0] ?? null };
}

/** Applies retention now, to this worktree and to those that no longer exist. */
export function pruneCheckpoints(repo: Repo, { dryRun = false } = {}): Promise<Pruning> {
  const prune = async () => {
    const [all, orphans] = await Promise.all([listCheckpoints(repo), expiredOrphans(repo)]);
    const pruned = await expired(repo, all);
    const kept = all.filter((checkpoint) => !pruned.includes(checkpoint));
    const bytes = await spaceUsed(repo, [...idsOf(pruned), ...orphans.map(({ from }) => from)], idsOf(kept));
    if (!dryRun) {
      await remove(repo, pruned);
      await updateRefs(repo, orphans);
      await clearLeftovers(repo);
    }
    return { pruned, orphaned: orphans.length, bytes };
  };
  return dryRun ? prune() : withCheckpointLock(repo, prune);
}

/** The same Checkpoints, each once, if all of them are this worktree's to delete. */
export async function requireDeletable(repo: Repo, chosen: { id: string; kind: string }[]): Promise<Checkpoint[]> {
  const ours = (await listCheckpoints(repo)).filter(({ id }) => chosen.some((each) => each.id === id));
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
  await remove(repo, await expired(repo, await listCheckpoints(repo)));
  const orphans = await expiredOrphans(repo);
  if (orphans.length > 0) await updateRefs(repo, orphans);
  const ledger = await readLedger(repo);
  if (ledger) await writeState(ledgerPath(repo), { ...ledger, unpruned: undefined });
  await clearLeftovers(repo);
}

const idsOf = (checkpoints: Checkpoint[]) => checkpoints.map(({ id }) => id);

const isTemporary = (kind: string) => kind === 'auto' || kind === 'safety';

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
  const limit = numberSetting(repo, 'cairn.maxCheckpointSpace', 1024 * MB);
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
  const ledger = await readLedger(repo);
  if (!ledger || checkpoints.length === 0) return;
  const updates = checkpoints.map(({ id, number }) => ({
    ref: checkpointRef(ledger, number),
    from: id,
    to: undefined,
  }));
  if (!(await updateRefs(repo, updates)))
    throw new CairnError('unknown-checkpoint', 'That Checkpoint is gone already.');
  const gone = new Set(idsOf(checkpoints));
  await dropCaptions(repo, (id) => gone.has(id));
}

async function expiredOrphans(repo: Repo) {
  const linked = (await ifExists(readdir(join(repo.commonDir, 'worktrees')))) ?? [];
  const gitDirs = [repo.commonDir, ...linked.map((name) => join(repo.commonDir, 'worktrees', name))];
  const ledgers = await Promise.all(gitDirs.map((gitDir) => readState<Ledger>(ledgerPath({ ...repo, gitDir }))));
  const owners = new Set([...(await listRefs(repo, 'refs/checkpoints/')).keys()].map((ref) => ref.split('/')[2] ?? ''));
  for (const ledger of ledgers) owners.delete(ledger?.worktree ?? '');
  const orphans = [];
  for (const worktree of owners) {
    for (const { id, number, kind, createdAt } of await listCheckpoints(repo, { worktree })) {
      const ref = checkpointRef({ worktree }, number);
      if (isTemporary(kind) && Date.parse(createdAt) < cutoff(repo)) orphans.push({ ref, from: id, to: undefined });
    }
  }
  return orphans;
}
