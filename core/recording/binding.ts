import { currentGitBranch } from '../git/branches';
import { objectSizes, resolveCommit } from '../git/objects';
import { listRefs } from '../git/refs';
import type { Repo } from '../git/repo';
import { deleteBranchRef, renameBranchRef, type Branch } from '../points/branches';
import { currentPointBranch, followsGitBranch, pointBranchFor } from '../points/current';
import { logPoints, readPoints, type Only } from '../points/log';
import { branchRef, DEFAULT_BRANCH, isBranchName, SESSION_REFS } from '../points/refs';
import type { State } from '../state/declarations';
import { everyWorktree, stateFile, stateKeys } from '../state/store';
import { gitBranchesOf } from './carried';
import { currentName } from './plain-file';
import { bindingFile, readStanding, refOf, withSessionLock, type SessionName, type Standing } from './standing';

export interface Resumed {
  points: string[];
  /** Null when detached. */
  branch: string | null;
  /** Nobody named the branch, so the Session goes by its Git branch. */
  follows?: boolean | undefined;
  /** Set where nobody named the Points either. */
  reading?: { only?: Only | undefined } | undefined;
}

export type Binding = State<'binding'>;
export type PendingResume = State<'pendingResume'>;

/** What the next Session in a worktree will continue. */
export interface NextSession {
  points: { id: string; title: string }[];
  /** Null when detached. */
  branch: string | null;
  /** When it was chosen. */
  at: string;
}

export const readBinding = (repo: Repo, ref: string): Binding => bindingFile(repo, ref).read() ?? { points: [] };

/** The caller holds the Session's lock. */
export const writeBinding = (repo: Repo, ref: string, binding: Binding): Promise<void> =>
  bindingFile(repo, ref).write(binding);

/** The branch that a Session is on, or null when it is detached. */
export function branchOf(binding: Binding, { manifest }: Standing): string | null {
  const branch = binding.branch === undefined ? manifest?.branch : binding.branch;
  // A fetched manifest can name anything.
  return branch === null || (branch !== undefined && isBranchName(branch)) ? branch : DEFAULT_BRANCH;
}

/** The same, where a Session that nobody put on a branch goes by its Git branch. */
export async function destinationOf(repo: Repo, binding: Binding, standing: Standing): Promise<string | null> {
  if (binding.branch !== undefined || !followsGitBranch(repo)) return branchOf(binding, standing);
  const { tip, manifest } = standing;
  const sessions = manifest?.source ? [`${manifest.source.agent}/${manifest.source.session}`] : [];
  const points = tip === undefined ? [] : await logPoints(repo, { from: [tip], only: { sessions }, limit: 200 });
  const [worked] = points.some(({ kind }) => kind === 'turn') ? await gitBranchesOf(repo, [points]) : [];
  return pointBranchFor(repo, worked ?? (await currentGitBranch(repo)));
}

/** The branch that the Session's next Point would move, if any. */
export async function currentBranch(repo: Repo, session: SessionName): Promise<string | null> {
  const ref = refOf(await currentName(repo, session));
  const binding = readBinding(repo, ref);
  const branch = await destinationOf(repo, binding, await readStanding(repo, ref));
  return branch !== null && (await staysDeleted(repo, binding, branch)) ? null : branch;
}

/** `master` starts anew with the next Point. Any other branch comes back only when someone makes it. */
export async function staysDeleted(repo: Repo, { deleted }: Binding, branch: string): Promise<boolean> {
  return deleted === true && branch !== DEFAULT_BRANCH && (await resolveCommit(repo, branchRef(branch))) === undefined;
}

/** Makes these Points parents of the Session's next Point, and puts it on the branch. Without a Session, leaves that pending. */
export async function bindResume(repo: Repo, session: SessionName | undefined, resumed: Resumed): Promise<void> {
  const { points, branch, follows, reading } = resumed;
  if (branch !== null) branchRef(branch);
  if (session) return bind(repo, session, bindingFor(resumed));
  return stateFile(repo, 'pendingResume').update(() => ({
    points,
    branch,
    follows,
    reading,
    at: new Date().toISOString(),
  }));
}

export const bindingFor = ({ points, branch, follows, deleted }: Resumed & Pick<Binding, 'deleted'>): Binding => ({
  points,
  branch: follows ? undefined : branch,
  deleted,
});

async function bind(repo: Repo, session: SessionName, { points, branch, deleted }: Binding): Promise<void> {
  const ref = refOf(session);
  await withSessionLock(repo, ref, async () => {
    const current = refOf(await currentName(repo, session));
    const known = readBinding(repo, current);
    await writeBinding(repo, current, {
      ...known,
      points: [...new Set([...known.points, ...points])],
      branch,
      deleted,
    });
  });
}

/** For a Session that is starting: binds to it what was resumed here, however long ago. Only one Session gets it. */
export async function claimPendingResume(repo: Repo, session: SessionName): Promise<Resumed | undefined> {
  const pending = await takeResumeMeantHere(repo);
  if (!pending) return undefined;
  const points = await stillHeld(repo, pending.points);
  await bind(repo, session, bindingFor({ ...pending, points }));
  return { points, branch: pending.branch, ...(pending.reading && { reading: pending.reading }) };
}

/** For a Session that ends before it was asked anything: what it claimed waits again, unless another resume does by now. */
export async function returnPendingResume(
  repo: Repo,
  session: SessionName,
  reading?: Resumed['reading'],
): Promise<void> {
  const ref = refOf(session);
  if (readBinding(repo, ref).points.length === 0) return;
  await withSessionLock(repo, ref, async () => {
    const { points, branch: named, deleted } = readBinding(repo, ref);
    const branch = named === undefined ? await currentPointBranch(repo) : named;
    if (points.length === 0 || (await readStanding(repo, ref)).tip !== undefined) return;
    const returned = {
      points,
      branch,
      deleted,
      follows: named === undefined || undefined,
      reading,
      at: new Date().toISOString(),
    };
    await stateFile(repo, 'pendingResume').update((pending) => pending ?? returned);
    await writeBinding(repo, ref, { points: [] });
  });
}

/** No ref keeps a pending resume's Points, so Git may prune those of a branch that was deleted meanwhile. */
async function stillHeld(repo: Repo, points: string[]): Promise<string[]> {
  const held = await objectSizes(repo, points);
  return points.filter((id) => held.has(id));
}

/** The pending resume, for showing. */
export async function nextSession(repo: Repo): Promise<NextSession | null> {
  const pending = readPendingResume(repo);
  if (!pending) return null;
  const { branch, at } = pending;
  const held = await stillHeld(repo, pending.points);
  const points = held.length > 0 ? await readPoints(repo, held) : [];
  const detached = branch === null || (await staysDeleted(repo, pending, branch));
  return { points: points.map(({ id, title }) => ({ id, title })), branch: detached ? null : branch, at };
}

/** Drops the pending resume, and says whether there was one. A branch that was made for it stays. */
export const cancelResume = async (repo: Repo): Promise<boolean> => (await takePendingResume(repo)) !== undefined;

export const readPendingResume = (repo: Repo): PendingResume | undefined => stateFile(repo, 'pendingResume').glance();

/** One that only meant the work of its Git branch waits while another is checked out. */
export async function takeResumeMeantHere(repo: Repo): Promise<PendingResume | undefined> {
  const { follows, reading, branch } = readPendingResume(repo) ?? {};
  return follows && !reading?.only && branch !== (await currentPointBranch(repo)) ? undefined : takePendingResume(repo);
}

export async function takePendingResume(repo: Repo): Promise<PendingResume | undefined> {
  if (!readPendingResume(repo)) return undefined;
  const file = stateFile(repo, 'pendingResume');
  return file.locked(async () => {
    const pending = file.read();
    if (pending) await file.write(undefined);
    return pending;
  });
}

export async function renameBranch(repo: Repo, oldName: string, name: string): Promise<Branch> {
  const branch = await renameBranchRef(repo, oldName, name);
  await followBranch(repo, oldName, name);
  return branch;
}

export async function deleteBranch(repo: Repo, branch: Branch): Promise<void> {
  await deleteBranchRef(repo, branch);
  await followBranch(repo, branch.name, undefined);
}

/** Keeps the Sessions of a branch on it when it gets another name, or none because it was deleted. */
async function followBranch(repo: Repo, branch: string, name: string | undefined): Promise<void> {
  const moved = name === undefined ? { branch, deleted: true } : { branch: name };
  await changeBindings(repo, (binding, standing) =>
    branchOf(binding, standing) === branch ? { ...binding, ...moved } : undefined,
  );
}

/** After Points were rewritten: what Sessions have resumed follows `replaced`, from each old id to those that stand for it. */
export function followRewrite(repo: Repo, replaced: Map<string, string[]>): Promise<void> {
  return changeBindings(repo, (binding) =>
    binding.points.some((id) => replaced.has(id))
      ? { ...binding, points: [...new Set(binding.points.flatMap((id) => replaced.get(id) ?? id))] }
      : undefined,
  );
}

/** Applies `change` to every Session's binding and every worktree's pending resume. */
async function changeBindings(
  repo: Repo,
  change: (binding: Binding, standing: Standing) => Binding | undefined,
): Promise<void> {
  const tips = await listRefs(repo, SESSION_REFS);
  const manifests = new Map((await readPoints(repo, [...tips.values()])).map(({ id, manifest }) => [id, manifest]));
  const bound = stateKeys(repo, 'binding').map((key) => SESSION_REFS + key.replace('.', '/'));
  for (const ref of new Set([...tips.keys(), ...bound])) {
    await withSessionLock(repo, ref, async () => {
      const changed = change(readBinding(repo, ref), { manifest: manifests.get(tips.get(ref) ?? '') });
      if (changed) await writeBinding(repo, ref, changed);
    });
  }
  for (const worktree of everyWorktree(repo)) {
    const file = stateFile(worktree, 'pendingResume');
    if (file.read()) await file.update((pending) => pending && { ...pending, ...change(pending, {}) });
  }
}
