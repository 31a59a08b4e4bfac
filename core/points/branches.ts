import { listRefs, updateRefs, type RefUpdate } from '../git/refs';
import { booleanSetting, type Repo } from '../git/repo';
import { git } from '../git/run';
import type { Action } from '../platform/actions';
import { CairnError } from '../platform/errors';
import { foldName } from '../platform/paths';
import { resolvePoint } from './names';
import { BRANCH_REFS, branchRef, DEFAULT_BRANCH, POINT_REFS } from './refs';

export interface Branch {
  name: string;
  tip: string;
}

export interface BranchDeletion extends Branch {
  /** How many Points nothing else keeps. */
  orphaned: number;
}

/** The local Point branches: `master` first, then by name. */
export async function listBranches(repo: Repo): Promise<Branch[]> {
  const branches = [...(await listRefs(repo, BRANCH_REFS))].map(([ref, tip]) => ({
    name: ref.slice(BRANCH_REFS.length),
    tip,
  }));
  return branches.sort((a, b) => Number(b.name === DEFAULT_BRANCH) - Number(a.name === DEFAULT_BRANCH));
}

export async function createBranch(repo: Repo, name: string, from = DEFAULT_BRANCH): Promise<Branch> {
  const ref = await freeRef(repo, name);
  const tip = await resolvePoint(repo, from);
  await apply(repo, [{ ref, from: undefined, to: tip }]);
  return { name, tip };
}

export async function renameBranchRef(repo: Repo, oldName: string, name: string): Promise<Branch> {
  const { tip } = await findBranch(repo, oldName);
  const ref = await freeRef(repo, name);
  await apply(repo, [
    { ref, from: undefined, to: tip },
    { ref: branchRef(oldName), from: tip, to: undefined },
  ]);
  return { name, tip };
}

export async function planBranchDeletion(repo: Repo, name: string): Promise<BranchDeletion> {
  const branch = await findBranch(repo, name);
  const others = [`--exclude=${branchRef(name)}`, `--glob=${POINT_REFS}*`];
  return { ...branch, orphaned: Number(await git(repo, ['rev-list', '--count', branch.tip, '--not', ...others])) };
}

export async function deleteBranchRef(repo: Repo, { name, tip }: Branch): Promise<void> {
  await apply(repo, [{ ref: branchRef(name), from: tip, to: undefined }]);
}

export async function findBranch(repo: Repo, name: string, advice?: Action): Promise<Branch> {
  const branches = await listBranches(repo);
  const branch = branches.find((candidate) => candidate.name === name);
  if (branch) return branch;
  const next: Action =
    branches.length > 0 ? { action: 'list-branches' } : { action: 'stash', lead: 'To put turns on one' };
  throw new CairnError('unknown-branch', `There is no Point branch "${name}".`, { next: advice ?? next });
}

/** Refuses a branch that Git could not keep beside the others, such as `try` beside `try/cache`. */
export async function checkBranchFits(repo: Repo, name: string): Promise<Branch[]> {
  const branches = await listBranches(repo);
  const clash = clashWith(repo, name, branches);
  if (clash) throw taken(clash.name, `, and Git cannot keep "${name}" beside it`);
  return branches;
}

export const clashWith = (repo: Repo, name: string, branches: Branch[]): Branch | undefined =>
  branches.find((other) => clashes(name, other.name, booleanSetting(repo, 'core.ignoreCase', false)));

/** A ref is a file. So it cannot be a folder too, and where names ignore case, `Try` is the file or folder `try`. */
function clashes(name: string, other: string, ignoresCase: boolean): boolean {
  const [own, theirs] = [name.split('/'), other.split('/')];
  const at = own.findIndex((part, index) => part !== theirs[index]);
  const [part, theirPart] = [own[at], theirs[at]];
  if (part === undefined || theirPart === undefined) return name !== other;
  return ignoresCase && foldName(part) === foldName(theirPart);
}

/** The ref for a new branch. Refuses a name that is invalid or taken. */
export async function freeRef(repo: Repo, name: string): Promise<string> {
  const ref = branchRef(name);
  if ((await checkBranchFits(repo, name)).some((other) => other.name === name)) throw taken(name);
  return ref;
}

const taken = (name: string, reason = '') =>
  new CairnError('branch-exists', `There is a branch "${name}" already${reason}.`, { hint: 'Choose another name.' });

async function apply(repo: Repo, updates: RefUpdate[]): Promise<void> {
  if (await updateRefs(repo, updates)) return;
  throw new CairnError('branch-moved', 'The branch changed meanwhile, so nothing was done.', { hint: 'Try again.' });
}
