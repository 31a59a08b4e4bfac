import { join } from 'node:path';
import { agentName } from '../agents/profiles';
import { formatWarning } from '../agents/read';
import type { Session, SessionEvent } from '../agents/session';
import { byTurn } from '../agents/turns';
import { currentGitBranch } from '../git/branches';
import { objectSizes, resolveCommit } from '../git/objects';
import { listWorktrees, type Repo } from '../git/repo';
import { modifiedAt } from '../platform/files';
import { shortHash } from '../platform/hash';
import { shortId } from '../platform/text';
import { acceptedTurns, titleFromTurns } from '../points/accepted';
import { checkBranchFits } from '../points/branches';
import { currentPointBranch, followsGitBranch, pointBranchFor } from '../points/current';
import { cleanEvent, storedId } from '../points/encode';
import { readForgotten, type Forgotten } from '../points/forgotten';
import type { Changes, Manifest } from '../points/manifest';
import { withoutQuotations } from '../points/quotations';
import { branchRef, DEFAULT_BRANCH, isReachable, sessionRef } from '../points/refs';
import { commitPoint, draftManifest, sessionHash, writePoint } from '../points/store';
import { hasTokens } from '../points/usage';
import { markers, stateFile, withStateLock } from '../state/store';
import {
  bindingFor,
  branchOf,
  readBinding,
  staysDeleted,
  takeResumeMeantHere,
  writeBinding,
  type Binding,
} from './binding';
import { CallLog } from './calls';
import { LineChain } from './line-chain';
import {
  describeUnread,
  findRoot,
  findStart,
  isForgotten,
  kinOfSession,
  newFound,
  readNewEvents,
  type Start,
} from './new-events';
import { currentName } from './plain-file';
import { Spending } from './spending';
import { indexPoints, readStanding, refOf, withSessionLock, type IndexedPoint, type Standing } from './standing';
import { Titler } from './titles';
import { undoingsToCarry } from './undoings';
import { isGuest, pathFinder, writtenPaths } from './whereabouts';
import { gitBranchesOfLive } from './work';

export interface SaveRequest {
  kind: 'turn' | 'stash' | 'savepoint' | 'commit';
  /** By default, the first new prompt, else for a stash the title of the first turn that it accepts. */
  title?: string;
  /** Puts the Session on this branch from now on. */
  branch?: string;
  /** Where the project stands. A function is called only if a Point is made. */
  git?: Manifest['git'] | (() => Promise<Manifest['git']>);
  /** Events that follow the transcript's, such as a handoff. */
  extraEvents?: SessionEvent[];
  /** Further files of the Point's tree, by path. Their text must be redacted already. */
  files?: Record<string, string>;
  /** A function is called once the transcript has been read. */
  changes?: Changes | (() => Promise<Changes | undefined>);
  /** Files that the turn changed, and that `changes` cannot list. */
  written?: string[] | undefined;
  /** Whether its latest turn works in this repository. Where given, a guest's other turns are stored only if they did. */
  worksHere?: boolean;
  /** Sees each batch of the transcript's new events, redacted, before it is stored. */
  onEvents?: (events: SessionEvent[]) => void;
}

export interface SavedSession {
  /** The last Point of the chain. Null when there was nothing to save. */
  id: string | null;
  parents: string[];
  /** Null when the Session is detached. */
  branch: string | null;
  events: number;
  redactions: number;
  unreadable: number;
  /** Records of a kind that the parser does not know, by kind. */
  unknown: Record<string, number>;
  warnings: string[];
  /** The Session was forgotten, so nothing of it is saved. */
  forgotten?: true;
}

/**
 * Stores a Session's new events, and moves its ref and, but for a `turn`, its branch.
 * With nothing new, a `turn` makes a Point only for its `changes`, and a `stash` only to accept earlier turns,
 * to say that some were undone, or for tokens that were recorded late.
 */
export async function saveSession(repo: Repo, session: Session, request: SaveRequest): Promise<SavedSession> {
  if (request.branch !== undefined) branchRef(request.branch);
  return withSessionLock(repo, refOf(session), async () => {
    const name = await currentName(repo, session);
    const forgotten = readForgotten(repo);
    const standing = await readStanding(repo, refOf(name));
    if (isForgotten(forgotten, name)) {
      const warnings = [
        `${describeSession(session)} was forgotten, so it is not saved again, nor are its later turns.`,
      ];
      return {
        id: null,
        parents: [],
        branch: null,
        events: 0,
        redactions: 0,
        unreadable: 0,
        unknown: {},
        warnings,
        forgotten: true,
      };
    }
    const root = standing.manifest?.source?.root ?? (await findRoot(session));
    return withFamilyLock(repo, root, async () => {
      const known = readBinding(repo, refOf(name));
      const fetched = fetchStamp(repo);
      const [overtaken, hash] = [markers(repo, 'overtaken'), sessionHash(name.agent, storedId(name.id))];
      const search = fetched !== known.fetched || overtaken.has(hash);
      let index: Promise<IndexedPoint[]> | undefined;
      const loadIndex = () => (index ??= indexPoints(repo, kinOfSession({ ...session, id: name.id }, root)));
      const start = await findStart(repo, session, { name, standing, root, forgotten, search }, loadIndex);
      const ref = sessionRef({ agent: name.agent, id: start.source.session });
      const begunAnew = ref !== refOf(name);
      const inherited = begunAnew && known.points.length === 0 ? { points: [] } : known;
      const binding = await settleBinding(repo, ref, start, inherited, request);

      const saved = await store(
        repo,
        start,
        request,
        { ref, from: begunAnew ? undefined : standing.tip },
        binding,
        forgotten,
      );
      // Without a Point the position stays, so the next read meets the same events and needs the same search.
      const next = saved.id === null ? binding : { ...binding, points: [], fetched };
      if (JSON.stringify(next) !== JSON.stringify(known)) await writeBinding(repo, ref, next);
      if (saved.id !== null && search) overtaken.remove(hash);
      return saved;
    });
  });
}

/** Changes with every fetch, Cairn's or Git's own, and costs no process as listing the refs would. */
function fetchStamp(repo: Repo): string | undefined {
  const byGit = [repo.gitDir, repo.commonDir].map((folder) => join(folder, 'FETCH_HEAD'));
  return [stateFile(repo, 'lastRemote').path, ...byGit].map(modifiedAt).join('') || undefined;
}

export const describeSession = ({ agent, id }: Pick<Session, 'agent' | 'id'>): string =>
  `${agentName(agent)} Session ${shortId(storedId(id))}`;

const withFamilyLock = <T>(repo: Repo, root: string | undefined, action: () => Promise<T>): Promise<T> =>
  root === undefined ? action() : withStateLock(repo, ['family', shortHash(root)], action);

/** Adds what this save decides: the branch asked for, the worktree's pending resume, or the branch of a fork's origin. */
async function settleBinding(repo: Repo, ref: string, start: Start, known: Binding, request: SaveRequest) {
  let binding = known;
  if (start.previous.tip === undefined && known.points.length === 0) {
    const pending =
      request.kind === 'stash' || request.kind === 'savepoint' ? await takeResumeMeantHere(repo) : undefined;
    const { agent, forkedFrom } = start.source;
    if (pending) {
      binding = bindingFor(pending);
      // The pending resume is gone, and must outlive a save that fails.
      await writeBinding(repo, ref, binding);
    } else if (forkedFrom !== undefined && known.branch === undefined) {
      const origin = sessionRef({ agent, id: forkedFrom });
      const theirs = readBinding(repo, origin);
      const branch = followsGitBranch(repo) ? theirs.branch : branchOf(theirs, await readStanding(repo, origin));
      binding = { points: [], branch, deleted: theirs.deleted };
    }
  }
  return request.branch === undefined ? binding : { ...binding, branch: request.branch, deleted: undefined };
}

async function store(
  repo: Repo,
  start: Start,
  request: SaveRequest,
  own: { ref: string; from: string | undefined },
  binding: Binding,
  forgotten: Forgotten,
): Promise<SavedSession> {
  const { session, source, previous } = start;
  const { kind, files } = request;
  const destination = await findDestination(
    repo,
    binding,
    previous,
    forgotten,
    await branchFor(repo, binding, start, kind),
  );
  const { branch } = destination;
  const accepts = kind !== 'turn';
  let { resumedFrom } = destination;
  let parents = [...new Set([...(previous.tip === undefined ? [] : [previous.tip]), ...resumedFrom])];
  let title = request.title || undefined;
  const [titler, callLog] = [new Titler(), new CallLog()];
  let project: Promise<Manifest['git']> | undefined;
  const describe = async () => ({
    title: (title ??= await titler.title(repo, previous.tip, kind === 'turn')) ?? describeSession(session),
    parents,
    resumedFrom,
    branch,
    git: await (project ??= whereProjectStands(repo, request)),
  });

  const chain = new LineChain(repo, async (content, events) => {
    // Only the last Point of a chain is the Savepoint, or belongs to the commit.
    const part = await describe();
    const git = { ...part.git, commit: undefined };
    const manifest = draftManifest({ ...part, kind: accepts ? 'stash' : 'turn', source, git, events });
    [parents, resumedFrom] = [[await writePoint(repo, manifest, { 'session.jsonl': content })], []];
  });
  const counts = { events: 0, redactions: 0 };
  const clean = (event: SessionEvent) => {
    const cleaned = eventToStore(event, forgotten);
    counts.events++;
    counts.redactions += cleaned.redactions;
    return cleaned.event;
  };
  const add = (events: SessionEvent[]) => chain.add(events.map((event) => JSON.stringify(event)));

  const [found, spending] = [newFound(), new Spending()];
  const { worksHere } = request;
  const all = readNewEvents(repo, start, found);
  const isVisit = worksHere !== undefined && (await isGuest(repo, session));
  for await (const batch of isVisit ? turnsHere(repo, session, all, worksHere) : all) {
    const events = batch.map(clean);
    spending.add(batch.flatMap(({ spent = [] }) => spent));
    titler.see(events);
    callLog.see(events);
    request.onEvents?.(events);
    await add(events);
  }
  // A guest's late tokens may be of a turn that was stored elsewhere.
  const usage = spending.add(isVisit ? [] : found.late).total();
  const warning = formatWarning(session, found.tally, counts.events);
  await add((request.extraEvents ?? []).map(clean));
  const { content, lines } = await chain.finish();

  const { unreadable, unknown } = found.tally;
  const warnings = [...(accepts ? destination.warnings : []), ...(warning === undefined ? [] : [warning])];
  warnings.push(...(await describeUnread(session, found)));
  const result = { branch, ...counts, unreadable, unknown, warnings };
  const earlier = [...(previous.tip === undefined ? [] : [previous.tip]), ...found.links];
  const changes = typeof request.changes === 'function' ? await request.changes() : request.changes;
  const undone = undoingsToCarry(repo, previous.manifest);
  if (counts.events === 0 && !(await isNeededEmpty(repo, { kind, changes, undone, usage }, destination, earlier))) {
    return { id: null, parents: [], ...result };
  }
  if (previous.tip === undefined) for (const hash of found.relatives) await markers(repo, 'overtaken').add(hash);
  title ??= await titler.title(repo, previous.tip, kind === 'turn');
  if (kind === 'stash') title ??= titleFromTurns(await acceptedTurns(repo, parents), source.session);
  const last = await describe();
  const point = await commitPoint(
    repo,
    {
      ...last,
      kind,
      parents: [...new Set([...last.parents, ...found.links])],
      source: { ...source, position: found.position },
      changes,
      written: request.written,
      calls: callLog.trace(
        repo,
        pathFinder(repo, session),
        counts.events - lines,
        changes !== undefined && !request.written?.length,
      ),
      undone,
      usage,
      events: lines,
    },
    { ...files, 'session.jsonl': content },
    // What begins on the default branch may yet be carried to another, and pushed from there.
    { branch: accepts ? branch : null, session: own, apart: branch === DEFAULT_BRANCH && followsGitBranch(repo) },
  );
  return { ...point, ...result };
}

async function* turnsHere(repo: Repo, session: Session, batches: AsyncIterable<SessionEvent[]>, worksHere: boolean) {
  const find = pathFinder(repo, session, await listWorktrees(repo));
  for await (const { events, isLatest } of byTurn(batches))
    if ((isLatest && worksHere) || writtenPaths(events, find).length > 0) yield events;
}

async function whereProjectStands(repo: Repo, request: SaveRequest): Promise<Manifest['git']> {
  const git = typeof request.git === 'function' ? await request.git() : (request.git ?? {});
  if (git.branch) return git;
  const branch = await currentGitBranch(repo);
  return git.branch === null ? { ...git, left: branch } : { ...git, branch };
}

async function isNeededEmpty(
  repo: Repo,
  { kind, changes, undone, usage }: Pick<Manifest, 'kind' | 'changes' | 'undone' | 'usage'>,
  { branch }: Destination,
  earlier: string[],
) {
  if (kind === 'turn') return (changes?.files.length ?? 0) > 0;
  if (kind !== 'stash' || ((undone || hasTokens(usage)) && earlier.length > 0)) return true;
  if (branch === null) return false;
  const tip = await resolveCommit(repo, branchRef(branch));
  for (const id of earlier) if (tip === undefined || !(await isReachable(repo, id, [tip]))) return true;
  return false;
}

/** A turn and a commit are made where HEAD is. A Session can be saved from anywhere. */
async function branchFor(repo: Repo, binding: Binding, { session, previous }: Start, kind: SaveRequest['kind']) {
  if (binding.branch !== undefined || !followsGitBranch(repo)) return branchOf(binding, previous);
  if (kind === 'turn' || kind === 'commit') return currentPointBranch(repo);
  const [worked] = await gitBranchesOfLive(repo, [session]);
  return pointBranchFor(repo, worked ?? (await currentGitBranch(repo)));
}

/** Where a Session's next Point goes. */
export interface Destination {
  /** Null when it is detached, or its branch was deleted. */
  branch: string | null;
  resumedFrom: string[];
  warnings: string[];
}

async function findDestination(
  repo: Repo,
  binding: Binding,
  previous: Standing,
  forgotten: Forgotten,
  branch: string | null,
): Promise<Destination> {
  const resumedFrom = await stillThere(repo, binding.points, forgotten);
  const warnings = binding.points
    .filter((id) => !resumedFrom.includes(id))
    .map((id) => `The resumed Point ${shortId(id)} is gone, so it is not a parent.`);
  if (branch === null) return { branch, resumedFrom, warnings };
  if (await staysDeleted(repo, binding, branch)) {
    warnings.push(`The Session's branch ${branch} was deleted, so no branch moves. Put the Session on another.`);
    return { branch: null, resumedFrom, warnings };
  }
  if (branch !== (previous.manifest?.branch ?? DEFAULT_BRANCH)) await checkBranchFits(repo, branch);
  return { branch, resumedFrom, warnings };
}

export const eventToStore = (event: SessionEvent, forgotten: Forgotten): ReturnType<typeof cleanEvent> =>
  cleanEvent(withoutQuotations(event, isAnyForgotten(forgotten)));

const isAnyForgotten = ({ sessions, events }: Forgotten): boolean => sessions.length + events.length > 0;

async function stillThere(repo: Repo, points: string[], forgotten: Forgotten): Promise<string[]> {
  if (points.length === 0) return points;
  // Git holds a Point that `forget` replaced until it next prunes, and a child would bring it back.
  const there = isAnyForgotten(forgotten)
    ? new Set((await indexPoints(repo)).map(({ id }) => id))
    : await objectSizes(repo, points);
  return points.filter((id) => there.has(id));
}
