import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { listRefs } from '../git/refs';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { lstatIfExists, modifiedAt } from '../platform/files';
import type { State } from '../state/declarations';
import { everyWorktree, markers, stateFile, stateFolder, type Owner } from '../state/store';
import { CHECKPOINT_REFS, LISTING, parseCheckpoint, parseListing, type Checkpoint } from './model';

/** Which list of Checkpoints is a worktree's. It lives in the worktree's Git directory, and goes with it. */
export type Ledger = State<'ledger'>;

/** Checkpoints, newest first, by the id of their list. */
type Lists = Map<string, Checkpoint[]>;

/** Undefined until the worktree has taken a Checkpoint. A lost ledger is worked out again, and nothing is written. */
export async function readLedger(repo: Repo): Promise<Ledger | undefined> {
  const whole = stateFile(repo, 'ledger').glance();
  const worktree = recordedList(repo) ?? (await recogniseList(repo, await unclaimedLists(repo)));
  if (worktree === undefined) return undefined;
  const refs = whole ? [] : [...(await listRefs(repo, `${CHECKPOINT_REFS}${worktree}/`)).keys()];
  const copies = markers(repo, 'lastCheckpoint').list();
  const given = [...refs, ...copies.filter((copy) => copy.startsWith(`${worktree}.`))];
  const last = given.reduce((most, name) => Math.max(most, Number(/\d*$/.exec(name)?.[0])), whole?.last ?? 0);
  return { ...whole, worktree, last };
}

/** The caller holds the lock. Where a newer version has the file, the copy alone keeps count. */
export async function writeLedger(repo: Repo, ledger: Ledger): Promise<void> {
  const copies = markers(repo, 'lastCheckpoint');
  const [old, copy] = [copies.list()[0], `${ledger.worktree}.${ledger.last}`];
  if (old === undefined) await copies.add(copy);
  else copies.move(old, copy);
  await stateFile(repo, 'ledger').writeUnlessNewer(ledger);
}

/**
 * The Checkpoints of worktrees that were removed, newest first.
 * With `missing`, also of those whose folder is gone while Git still lists them.
 */
export async function listOfRemovedWorktrees(repo: Repo, { missing = true } = {}): Promise<Checkpoint[]> {
  const gone = (each: Owner) => missing && each.gitDir !== repo.gitDir && hasLostItsFolder(each);
  const lists = await unclaimedLists(repo, gone);
  for (const each of everyWorktree(repo)) {
    if (!gone(each) && recordedList(each) === undefined) lists.delete((await recogniseList(each, lists)) ?? '');
  }
  return [...lists]
    .flatMap(([removedWorktree, checkpoints]) => checkpoints.map((each) => ({ ...each, removedWorktree })))
    .sort((a, b) => b.createdAt.localeCompare(a.createdAt));
}

function hasLostItsFolder({ gitDir }: Owner): boolean {
  const link = join(gitDir, 'gitdir');
  // A locked worktree may be on a disk that is not mounted.
  if (!existsSync(link) || existsSync(join(gitDir, 'locked'))) return false;
  return !existsSync(resolve(gitDir, readFileSync(link, 'utf8').trim()));
}

const recordedList = (owner: Owner): string | undefined =>
  stateFile(owner, 'ledger').glance()?.worktree ?? markers(owner, 'lastCheckpoint').list()[0]?.split('.')[0];

async function unclaimedLists(repo: Repo, gone?: (worktree: Owner) => boolean): Promise<Lists> {
  // The refs come first, since a worktree writes its ledger before its first one.
  const ids = new Set([...(await listRefs(repo, CHECKPOINT_REFS)).keys()].map((ref) => ref.split('/')[2] ?? ''));
  for (const each of everyWorktree(repo)) if (!gone?.(each)) ids.delete(recordedList(each) ?? '');
  const lists: Lists = new Map([...ids].map((id) => [id, []]));
  if (lists.size === 0) return lists;
  const output = await git(repo, ['for-each-ref', ...LISTING, CHECKPOINT_REFS]);
  for (const { list, id, message } of parseListing(output)) {
    const checkpoint = parseCheckpoint(id, message, { passOverNewer: true });
    if (checkpoint) lists.get(list)?.push(checkpoint);
  }
  return lists;
}

/**
 * The list that this worktree made, by where its HEAD was when each Checkpoint was taken. Git lets only one worktree
 * at a time be on a branch. Several can be detached at one commit, so that counts only where there is no other such
 * list, and this worktree shows signs of having taken Checkpoints.
 */
async function recogniseList(owner: Owner, lists: Lists): Promise<string | undefined> {
  const madeAt = modifiedAt(join(owner.gitDir, 'commondir')) ?? 0;
  const since = [...lists].flatMap(([list, checkpoints]) =>
    checkpoints.map((each) => ({ ...each, list, at: Date.parse(each.createdAt) })).filter(({ at }) => at >= madeAt),
  );
  if (since.length === 0) return undefined;
  const { branchesAt, commits } = await travelsOfHead(owner);
  const certain = since.filter(({ at, branch }) => branchesAt(at).every((name) => name === branch));
  if (certain.length > 0) return certain.reduce((newest, each) => (each.at > newest.at ? each : newest)).list;

  const hadLedger = stateFile(owner, 'ledger').condition() !== 'missing';
  const firstScan = Number(lstatIfExists(stateFolder(owner, 'index'))?.birthtimeMs ?? Infinity);
  const possible = since.filter(({ at }) => hadLedger || at >= firstScan);
  const onBranch = possible.filter(({ at, branch }) => branch !== null && branchesAt(at).includes(branch));
  const likely =
    onBranch.length > 0 ? onBranch : possible.filter(({ branch, head }) => branch === null && commits.has(head));
  return likely.every(({ list }) => list === likely[0]?.list) ? likely[0]?.list : undefined;
}

async function travelsOfHead({ gitDir }: Owner) {
  const ask = (...args: string[]) => git({ root: gitDir, env: { GIT_DIR: gitDir } }, args, { allow: [1, 128] });
  const [branch, head, reflog] = await Promise.all([
    ask('symbolic-ref', '--quiet', 'HEAD'),
    ask('rev-parse', '--quiet', '--verify', 'HEAD'),
    ask('log', '--walk-reflogs', '--no-show-signature', '--date=unix', '--format=%H %gd %gs', 'HEAD', '--'),
  ]);
  const moves = [...reflog.matchAll(/\{(\d+)\} (?:checkout: moving from |Branch: renamed refs\/heads\/)(\S+)/g)];
  const left = moves.map(([, second, name = '']) => ({ second: Number(second), name })).reverse();
  return {
    commits: new Set<string | null>([head, ...(reflog.match(/^\w+/gm) ?? [])]),
    /** More than one where HEAD moved within that second. */
    branchesAt: (time: number) => [
      ...left.filter(({ second }) => second === Math.floor(time / 1000)).map(({ name }) => name),
      left.find(({ second }) => second > time / 1000)?.name ?? branch.replace('refs/heads/', ''),
    ],
  };
}
