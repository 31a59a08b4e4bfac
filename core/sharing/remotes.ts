import { listRefs } from '../git/refs';
import { listRemotes } from '../git/remotes';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { CairnError } from '../platform/errors';
import { PUBLISHED_FILES } from '../points/published';
import { BRANCH_REFS, REMOTE_REFS } from '../points/refs';
import { stateFile } from '../state/store';

/** A remote's branch as last fetched or pushed. */
export interface RemoteBranch {
  remote: string;
  name: string;
  tip: string;
  /** How many Points only the local branch of that name has, and how many it lacks. Null without such a branch. */
  local: { ahead: number; behind: number } | null;
}

export const trackingRefs = (remote: string): string => `${REMOTE_REFS}${remote}/`;

/** Where a remote that takes only branches and tags keeps Point branches and published files. */
const AS_BRANCHES = { points: 'refs/heads/cairn/points/', files: 'refs/heads/cairn/files/' };

export type RemoteRefs = typeof AS_BRANCHES;

export const remoteRefs = (asBranch: boolean): RemoteRefs =>
  asBranch ? AS_BRANCHES : { points: BRANCH_REFS, files: PUBLISHED_FILES };

const asBranchSetting = (remote: string) => `remote.${remote}.cairnasbranch`;

/** Git keeps a remote's name in its own case, and takes the setting along when it is renamed. */
export const takesOnlyBranches = (repo: Repo, remote: string): boolean =>
  /^(?:true|yes|on|1)$/i.test(repo.config[asBranchSetting(remote)] ?? '');

export async function rememberOnlyBranches(repo: Repo, remote: string): Promise<void> {
  if (!takesOnlyBranches(repo, remote))
    await git(repo, ['config', '--local', `remote.${remote}.cairnAsBranch`, 'true']);
}

/** The remote that `push` and `fetch` take when given none. */
export const defaultRemote = (repo: Repo): string => stateFile(repo, 'lastRemote').glance()?.remote ?? 'origin';

export async function rememberRemote(repo: Repo, remote: string): Promise<void> {
  const file = stateFile(repo, 'lastRemote');
  file.discardDamaged();
  await file.writeUnlessNewer({ remote });
}

/** Never falls back to another remote: Points meant for a private one must not reach a public one. */
export async function chooseRemote(repo: Repo, wanted?: string): Promise<string> {
  const remote = wanted ?? stateFile(repo, 'lastRemote').read()?.remote ?? 'origin';
  const known = await listRemotes(repo);
  if (known.includes(remote)) return remote;
  throw new CairnError('unknown-remote', `There is no remote "${remote}".`, {
    next: known.length > 0 ? { action: 'choose-remote', remotes: known } : { action: 'add-remote' },
  });
}

/** Asks no remote, so it is quick and works offline. */
export async function listRemoteBranches(repo: Repo): Promise<RemoteBranch[]> {
  const refs = await listRefs(repo, BRANCH_REFS, REMOTE_REFS);
  const fetched = [...refs].filter(([ref]) => ref.startsWith(REMOTE_REFS));
  const remotes = fetched.length > 0 ? await listRemotes(repo) : [];
  const branches: RemoteBranch[] = [];
  for (const [ref, tip] of fetched) {
    const { remote, name } = splitTrackingRef(ref, remotes);
    const own = refs.get(BRANCH_REFS + name);
    branches.push({ remote, name, tip, local: own === undefined ? null : await countApart(repo, own, tip) });
  }
  return branches;
}

export async function countApart(repo: Repo, own: string, other: string): Promise<{ ahead: number; behind: number }> {
  const counts = own === other ? '' : await git(repo, ['rev-list', '--left-right', '--count', `${own}...${other}`]);
  const [ahead = 0, behind = 0] = counts.split('\t').map(Number);
  return { ahead, behind };
}

/** A remote's name may hold a slash, and its refs outlive `git remote remove`. */
function splitTrackingRef(ref: string, remotes: string[]): { remote: string; name: string } {
  const path = ref.slice(REMOTE_REFS.length);
  const remote = remotes.find((each) => path.startsWith(`${each}/`)) ?? path.replace(/\/.*/, '');
  return { remote, name: path.slice(remote.length + 1) };
}
