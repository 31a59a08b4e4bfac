import { isObjectId, readObjects, resolveCommit } from '../git/objects';
import { fetchWhole } from '../git/partial';
import { listRefs, updateRefs, type RefUpdate } from '../git/refs';
import { fetchRefs, type Connection } from '../git/remotes';
import type { Repo } from '../git/repo';
import { downloading } from '../git/run';
import { CairnError } from '../platform/errors';
import { listBranches } from '../points/branches';
import { EVENTS_FILE } from '../points/contents';
import { streamEvents } from '../points/events';
import { readTombstones, withForgetLock } from '../points/forgotten';
import { logPoints, type Point } from '../points/log';
import { fetchedFilesRefs, PUBLISHED_FILES, readPublished, treeFault } from '../points/published';
import { BRANCH_REFS, branchRef, isBranchName, isReachable } from '../points/refs';
import { rewriteRefs } from '../points/rewrite';
import { appendPoint } from '../points/store';
import {
  chooseRemote,
  countApart,
  rememberOnlyBranches,
  rememberRemote,
  remoteRefs,
  trackingRefs,
  type RemoteRefs,
} from './remotes';

export interface BranchUpdate {
  name: string;
  outcome: 'created' | 'fast-forwarded' | 'joined' | 'diverged' | 'ahead' | 'up-to-date';
  /** The local branch's tip afterwards. */
  tip: string;
  /** How many Points only the local branch had, and how many it lacked. */
  ahead: number;
  behind: number;
}

export interface FetchResult {
  remote: string;
  branches: BranchUpdate[];
  /** For how many Points files came that were not here before. */
  files: number;
  /** Branches that the remote no longer has. */
  deleted: string[];
  skipped: SkippedBranch[];
  damaged: DamagedPoint[];
  /** Branches that hold something forgotten here, and came without it. */
  withheld: string[];
}

/** Fetches a remote's Point branches and published files, and brings the local ones up to date where that only adds to them. */
export async function fetchPoints(
  repo: Repo,
  options: Connection & { remote?: string; join?: boolean } = {},
): Promise<FetchResult> {
  const remote = await chooseRemote(repo, options.remote);
  const prefix = trackingRefs(remote);
  const listFetched = async () =>
    new Map([...(await listRefs(repo, prefix))].map(([ref, tip]) => [ref.slice(prefix.length), tip]));
  const before = await listFetched();
  const filesPrefix = fetchedFilesRefs(remote);
  const filesBefore = await listRefs(repo, filesPrefix);
  // Refuses before anything arrives that could not be checked against them.
  readTombstones(repo);
  await fetchEither(repo, remote, { points: prefix, files: filesPrefix }, options);
  // An earlier fetch into a partial clone may have left parts of Points behind.
  await fetchWhole(repo, BRANCH_REFS, options);
  await rememberRemote(repo, remote);
  const files = await inspectFetchedFiles(downloading(repo), filesPrefix, filesBefore);

  return withForgetLock(repo, async () => {
    const fetched = await listFetched();
    const accepted = (await listBranches(repo)).map(({ tip }) => tip);
    const { skipped, damaged } = await inspectFetched(repo, fetched, accepted);
    // Left in place, what is no Point would show in every log and search.
    await updateRefs(
      repo,
      skipped.map(({ name }) => ({ ref: prefix + name, from: undefined, to: undefined })),
    );
    const tombstones = readTombstones(repo);
    const rewritten = tombstones ? (await rewriteRefs(repo, prefix, tombstones, accepted)).refs : [];

    const branches: BranchUpdate[] = [];
    for (const [name, tip] of await listFetched()) {
      const clash = (await listBranches(repo)).find((own) => isBelow(own.name, name) || isBelow(name, own.name));
      if (clash) skipped.push({ name, reason: `Git cannot keep it beside your branch ${clash.name}` });
      else branches.push(await updateBranch(repo, { remote, name, tip }, options.join ?? false));
    }
    const deleted = [...before.keys()].filter((name) => !fetched.has(name));
    const withheld = rewritten.map((ref) => ref.slice(prefix.length));
    skipped.push(...files.skipped);
    return { remote, branches, files: files.arrived, deleted, skipped, damaged, withheld };
  });
}

/** Under these, what a remote keeps as branches waits until it is put beside the rest. */
const ARRIVING = { points: 'refs/cairn-arriving/points/', files: 'refs/cairn-arriving/files/' };

/** Fetches from both of the places where a remote may keep things. Of two branches with one name, the later counts. */
async function fetchEither(repo: Repo, remote: string, into: RemoteRefs, connection: Connection): Promise<void> {
  const [plain, asBranches] = [remoteRefs(false), remoteRefs(true)];
  const kinds = ['points', 'files'] as const;
  const prefixes = kinds.flatMap(
    (kind) =>
      [
        [plain[kind], into[kind]],
        [asBranches[kind], ARRIVING[kind]],
      ] as const,
  );
  await fetchRefs(repo, remote, Object.fromEntries(prefixes), connection);
  const refs = await listRefs(repo, ...Object.values(ARRIVING), ...Object.values(into));
  const updates: RefUpdate[] = [];
  for (const [arrived, tip] of refs) {
    const kind = kinds.find((each) => arrived.startsWith(ARRIVING[each]));
    if (!kind) continue;
    const ref = into[kind] + arrived.slice(ARRIVING[kind].length);
    const from = refs.get(ref);
    updates.push({ ref: arrived, from: tip, to: undefined });
    if (from === undefined || !(await isReachable(repo, tip, [from]))) updates.push({ ref, from, to: tip });
  }
  if (updates.length === 0) return;
  await updateRefs(repo, updates);
  await rememberOnlyBranches(repo, remote);
}

const isBelow = (name: string, folder: string) => name.startsWith(`${folder}/`);

async function updateBranch(
  repo: Repo,
  { remote, name, tip }: { remote: string; name: string; tip: string },
  join: boolean,
): Promise<BranchUpdate> {
  const ref = branchRef(name);
  for (let attempt = 0; attempt < 100; attempt++) {
    const own = await resolveCommit(repo, ref);
    const apart = own === undefined ? { ahead: 0, behind: 0 } : await countApart(repo, own, tip);
    const update = (outcome: BranchUpdate['outcome'], now: string) => ({ name, outcome, tip: now, ...apart });
    if (own !== undefined && apart.behind === 0) return update(apart.ahead > 0 ? 'ahead' : 'up-to-date', own);
    if (own !== undefined && apart.ahead > 0) {
      if (!join) return update('diverged', own);
      const title = `Join ${remote}/${name}`;
      const joined = await appendPoint(repo, {
        kind: 'join',
        title,
        branch: name,
        parents: [tip],
        git: {},
        events: [],
      });
      return update('joined', joined.id);
    }
    if (await updateRefs(repo, [{ ref, from: own, to: tip }])) return update(own ? 'fast-forwarded' : 'created', tip);
  }
  throw new CairnError('branch-busy', `Others keep moving the branch ${name}.`, { hint: 'Try again.' });
}

export interface SkippedBranch {
  name: string;
  reason: string;
}

export interface DamagedPoint {
  id: string;
  reason: string;
}

/** Checks the fetched branches (tips by name) down to the Points that were `accepted` before. */
async function inspectFetched(repo: Repo, fetched: Map<string, string>, accepted: string[]) {
  const skipped: SkippedBranch[] = [];
  const arrived = new Map<string, Point>();
  const tips = await readObjects(repo, [...fetched.values()], 0);
  for (const [index, [name, tip]] of [...fetched].entries()) {
    if (!isBranchName(name)) skipped.push({ name, reason: 'a branch cannot have this name' });
    else if (tips[index]?.type !== 'commit') skipped.push({ name, reason: 'it is not a Point' });
    else if (!accepted.includes(tip)) {
      const points = await logPoints(repo, { from: [tip], not: accepted });
      if (await startsElsewhere(repo, points)) skipped.push({ name, reason: 'it holds commits that are not Points' });
      else for (const point of points) arrived.set(point.id, point);
    }
  }
  const points = [...arrived.values()];
  const damaged: DamagedPoint[] = points.flatMap(({ id, manifest, title }) =>
    manifest ? [] : [{ id, reason: title }],
  );
  const readable = points.filter(({ manifest }) => manifest).map(({ id }) => id);
  for await (const { id, damage } of streamEvents(repo, readable)) if (damage) damaged.push({ id, reason: damage });
  return { skipped, damaged };
}

/** Other history, such as a project's, has a first commit with neither of a Point's files. A damaged Point has no such root. */
async function startsElsewhere(repo: Repo, points: Point[]): Promise<boolean> {
  const roots = points.filter(({ parents, manifest }) => parents.length === 0 && !manifest);
  return (
    await readObjects(
      repo,
      roots.map(({ id }) => `${id}:${EVENTS_FILE}`),
      0,
    )
  ).includes(undefined);
}

/** Checks the refs below `prefix` that differ from `before`, and drops those that are no Point's files. */
async function inspectFetchedFiles(repo: Repo, prefix: string, before: Map<string, string>) {
  let arrived = 0;
  const skipped: SkippedBranch[] = [];
  for (const [ref, id] of await listRefs(repo, prefix)) {
    if (before.get(ref) === id) continue;
    const name = ref.slice(prefix.length);
    const files = isObjectId(name) ? await readPublished(repo, id) : { fault: 'its name is not an id' };
    const reason = 'fault' in files ? files.fault : await treeFault(repo, id);
    if (reason === undefined) arrived++;
    else {
      skipped.push({ name: PUBLISHED_FILES + name, reason });
      await updateRefs(repo, [{ ref, from: id, to: undefined }]);
    }
  }
  return { arrived, skipped };
}
