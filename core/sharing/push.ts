import { currentGitBranch, renamings } from '../git/branches';
import { objectSizes, resolveCommit } from '../git/objects';
import { updateRefs } from '../git/refs';
import {
  askDestinations,
  passwordHint,
  pushRefs,
  type Connection,
  type Destination,
  type PushOutcome,
} from '../git/remotes';
import type { Repo } from '../git/repo';
import { CairnError, toCairnError } from '../platform/errors';
import { shellQuote } from '../platform/shell';
import { plural, section, shortId } from '../platform/text';
import { checkBranchFits, findBranch } from '../points/branches';
import { currentPointBranch, followsGitBranch, pointBranchFor } from '../points/current';
import { readReplacements } from '../points/forgotten';
import { logPoints, readPoints, sessionKey, summarizeSessions, type Point, type SessionSummary } from '../points/log';
import { branchRef, DEFAULT_BRANCH, independent, isReachable } from '../points/refs';
import { writeJoin } from '../points/store';
import { gitBranchOf } from '../recording/carried';
import { looseWork, workOn } from '../recording/work';
import { listFileSecrets, planFiles, type FilesPlan } from './files';
import {
  chooseRemote,
  countApart,
  rememberOnlyBranches,
  rememberRemote,
  remoteRefs,
  takesOnlyBranches,
  trackingRefs,
} from './remotes';
import { describeSecrets, findPrivateFiles, scanPoints, type FoundSecret, type PrivateFile } from './scan';

export interface PushPlan {
  remote: string;
  /** Where the push really goes, without credentials. */
  urls: string[];
  branch: string;
  /** What is sent, even if the branch moves on meanwhile. */
  tip: string;
  /** Where the local branch is, if `tip` goes beyond it to take loose Sessions along. */
  from?: string | null;
  /** The Sessions of this Git branch that are on no Point branch, and stay behind. */
  loose: SessionSummary[];
  /** It goes to `refs/heads/cairn/`. */
  asBranch: boolean;
  /** The remote's branch has the tip already. */
  upToDate: boolean;
  /** How many Points the remote lacks. */
  points: number;
  /** The Sessions of those Points. `isNew` when the remote has nothing of one yet. */
  sessions: (SessionSummary & { isNew: boolean })[];
  /** The other Git branches on which some of the turns were made, where context follows the Git branch. */
  otherGitBranches: string[];
  privateFiles: PrivateFile[];
  /** Any of these stops the push. */
  secrets: FoundSecret[];
  /** Only when the tip's files were asked for. */
  files?: FilesPlan;
}

export interface PushOptions {
  /** By default, the current Point branch. */
  branch?: string;
  remote?: string;
  withFiles?: boolean;
  /** Takes this Git branch's loose Sessions along, as is the rule where context follows the Git branch. */
  withSessions?: boolean;
  asBranch?: boolean;
}

/** A Point that takes Sessions along is only written. The branch moves to it when the push is applied. */
async function whatGoes(
  repo: Repo,
  options: PushOptions,
): Promise<Pick<PushPlan, 'branch' | 'tip' | 'from' | 'loose'>> {
  const current = await currentPointBranch(repo);
  const { branch = current, withSessions = followsGitBranch(repo) } = options;
  const isOfGitBranch = branch !== DEFAULT_BRANCH && followsGitBranch(repo);
  const work =
    branch === current || isOfGitBranch
      ? await looseWork(
          repo,
          branch,
          await workOn(repo, branch === current ? await currentGitBranch(repo) : branch, { unsaved: true }),
        )
      : [];
  const loose = work.map(({ key, agent, id, title, points }) => ({ key, agent, id, title, points: points.length }));
  if (!withSessions || work.length === 0) {
    const { tip } = await findBranch(repo, branch, loose.length > 0 ? { action: 'take-sessions' } : undefined);
    return { branch, tip, loose };
  }
  const from = (await checkBranchFits(repo, branch)).find(({ name }) => name === branch)?.tip ?? null;
  const all = [...work.map(({ tip }) => tip), ...(from === null ? [] : [from])];
  // The newest first, since a join has the files of its first parent.
  const [first = '', ...others] = await independent(repo, all);
  const title = `Take ${plural(work.length, 'Session')} along`;
  const tip = others.length === 0 ? first : await writeJoin(repo, branch, title, [first, ...others]);
  return { branch, tip, from, loose: [] };
}

/** Asks the remote what it has, and works out what a push would add. Moves no ref. */
export async function planPush(repo: Repo, options: Connection & PushOptions = {}): Promise<PushPlan> {
  const { branch, tip, from, loose } = await whatGoes(repo, options);
  const remote = await chooseRemote(repo, options.remote);
  const asBranch = options.asBranch === true || takesOnlyBranches(repo, remote);
  const refs = remoteRefs(asBranch);
  const destinations = await askDestinations(repo, remote, options.withFiles ? 'refs/' : refs.points, options);
  const replaced = readReplacements(repo);
  const outgoing = new Map<string, Point>();
  const newSessions = new Set<string | undefined>();
  let upToDate = true;
  for (const destination of destinations) {
    const held = await knownTips(repo, destination, refs.points);
    const theirs = destination.refs.get(refs.points + branch);
    if (theirs !== undefined) {
      if (held.includes(theirs) && (await isReachable(repo, tip, [theirs]))) continue;
      if (replaced.has(theirs)) throw holdsForgotten(remote, branch, refs.points);
      if (!held.includes(theirs) || !(await isReachable(repo, theirs, [tip]))) throw diverged(remote, branch);
    }
    upToDate = false;
    const points = await logPoints(repo, { from: [tip], not: held });
    // A Session's Point follows its last, so the remote has some of it only if it has a parent of these.
    const ids = new Set(points.map(({ id }) => id));
    const shared = new Set(
      (
        await readPoints(
          repo,
          points.flatMap(({ parents }) => parents.filter((id) => !ids.has(id))),
        )
      ).map(sessionKey),
    );
    for (const point of points) {
      if (replaced.has(point.id)) throw forgottenIsBack(point.id);
      outgoing.set(point.id, point);
      if (!shared.has(sessionKey(point))) newSessions.add(sessionKey(point));
    }
  }
  const { secrets, paths } = await scanPoints(repo, [...outgoing.keys()]);
  return {
    remote,
    urls: destinations.map(({ url }) => url),
    branch,
    tip,
    from,
    loose,
    asBranch,
    upToDate,
    points: outgoing.size,
    sessions: summarizeSessions([...outgoing.values()]).map((each) => ({ ...each, isNew: newSessions.has(each.key) })),
    otherGitBranches: await madeElsewhere(repo, branch, [...outgoing.values()]),
    privateFiles: await findPrivateFiles(repo, paths),
    secrets,
    ...(options.withFiles && {
      files: await planFiles(repo, tip, remote, { places: destinations, prefix: refs.files }, options),
    }),
  };
}

/** A Session goes whole, with what it resumed. */
async function madeElsewhere(repo: Repo, branch: string, points: Point[]): Promise<string[]> {
  if (!followsGitBranch(repo)) return [];
  const renamed = await renamings(repo);
  const names = new Set(
    points.flatMap((point) => renamed(gitBranchOf(point) ?? '', Date.parse(point.createdAt)) || []),
  );
  const others = [];
  for (const name of names) if ((await pointBranchFor(repo, name)) !== branch) others.push(name);
  return others;
}

/** Whether the push shows the remote something of a kind that the user has not agreed to yet. */
export const needsConsent = (plan: PushPlan): boolean =>
  plan.sessions.some(({ isNew }) => isNew) ||
  plan.otherGitBranches.length + plan.privateFiles.length > 0 ||
  plan.files?.upToDate === false;

export const sendsNothing = ({ upToDate, files }: PushPlan): boolean => upToDate && files?.upToDate !== false;

/** Fails if the plan cannot be applied, so that a host need not ask first. */
export function refuseSecrets({ secrets, files }: PushPlan): void {
  if (files?.secrets.length) {
    const lines = section('Nothing was sent, since these look like secrets:', listFileSecrets(files));
    throw new CairnError('secret-in-files', lines.join('\n'), {
      hint: 'Take each out or have Git ignore its file, and rewrite any commit that has one. Then save or stash, and push again.',
    });
  }
  const [first] = secrets;
  if (!first) return;
  throw new CairnError(
    'secret-found',
    `Nothing was sent, since these look like secrets:\n${describeSecrets(secrets)}`,
    {
      hint: 'Forget each, then push again.',
      next: { action: 'forget', address: first.address, lead: 'For the first' },
    },
  );
}

/** `verify: false` skips the repository's `pre-push` hook. */
export async function applyPush(repo: Repo, plan: PushPlan, options: Connection & { verify?: boolean } = {}) {
  const { branch, tip } = plan;
  const remote = await chooseRemote(repo, plan.remote);
  refuseSecrets(plan);
  if (readReplacements(repo).has(tip)) {
    throw new CairnError('branch-moved', 'Something in this push was forgotten meanwhile, so nothing was sent.', {
      hint: 'Push again.',
    });
  }
  const refs = remoteRefs(plan.asBranch);
  if (
    plan.from !== undefined &&
    !(await updateRefs(repo, [{ ref: branchRef(branch), from: plan.from ?? undefined, to: tip }]))
  ) {
    // A push that failed has moved it already.
    if (!(await isReachable(repo, tip, [branchRef(branch)])))
      throw new CairnError('branch-moved', `${branch} changed meanwhile, so nothing was sent.`, {
        hint: 'Push again.',
      });
  }
  if (!plan.upToDate) {
    const outcome = await pushRefs(repo, remote, { [refs.points + branch]: tip }, options);
    if (outcome.status === 'behind') throw diverged(remote, branch);
    requirePushed(outcome, plan, refs.points);
  }
  try {
    await rememberPush(repo, plan);
  } catch (cause) {
    const { code, message, hint, next } = toCairnError(cause);
    throw new CairnError(code, `${remote} has the Points, but that could not be noted here. ${message}`, {
      hint,
      next,
      cause,
    });
  }
  // After the Points, so that a push which loses a race publishes no files.
  if (plan.files?.upToDate === false) {
    const outcome = await pushRefs(repo, remote, { [plan.files.ref]: plan.files.commit }, options);
    requirePushed(outcome, plan, refs.files, `${remote} has the Points, but not their files.\n`);
  }
}

async function rememberPush(repo: Repo, { remote, branch, tip, upToDate, asBranch }: PushPlan): Promise<void> {
  await rememberRemote(repo, remote);
  if (asBranch) await rememberOnlyBranches(repo, remote);
  const ref = trackingRefs(remote) + branch;
  const known = await resolveCommit(repo, ref);
  // With nothing to send, an earlier push may have been cut short before it got here.
  if (!upToDate || known === undefined || (known !== tip && (await countApart(repo, tip, known)).behind === 0)) {
    // Should a fetch move it first, that one has the later news.
    await updateRefs(repo, [{ ref, from: known, to: tip }]);
  }
}

/** The remote's tips that are here too. What lies below the others is unknown, and so counts as new. */
async function knownTips(repo: Repo, { refs }: Destination, prefix: string): Promise<string[]> {
  const tips = [...refs].flatMap(([ref, id]) => (ref.startsWith(prefix) ? id : []));
  return [...(await objectSizes(repo, tips)).keys()];
}

/** `refs` is where the push wrote, and `done` what went through before it. */
function requirePushed(
  outcome: PushOutcome,
  { remote, branch, files, asBranch }: PushPlan,
  refs: string,
  done = '',
): void {
  if (outcome.status === 'pushed') return;
  if (outcome.status === 'stopped') {
    const message = `${done}The push to ${remote} did not go through.\n${outcome.words}`.trim();
    const hint = passwordHint(outcome.words);
    if (hint) throw new CairnError('push-failed', message, { hint });
    throw new CairnError('push-failed', message, {
      hint: 'Check your access to the remote.',
      next: { action: 'skip-hooks', remote, branch, withFiles: files !== undefined },
    });
  }
  const isShallow = outcome.words.includes('shallow update not allowed');
  throw new CairnError('push-refused', `${done}${remote} refused the push:\n${outcome.words}`, {
    hint: isShallow
      ? `This clone is shallow, and ${remote} lacks the older commits that the files rest on. Run \`git fetch --unshallow\`, then push again.`
      : `Your Points are safe here. Ask whether the server allows ${refs}*.`,
    next: [
      ...(asBranch || isShallow ? [] : [{ action: 'push-as-branch', remote, branch } as const]),
      { action: 'choose-remote' },
    ],
  });
}

function diverged(remote: string, branch: string): CairnError {
  return new CairnError('branch-diverged', `${remote} has Points on ${branch} that you lack, so the push stopped.`, {
    hint: 'Join both sides, then push again.',
    next: { action: 'fetch', remote, join: true },
  });
}

function holdsForgotten(remote: string, branch: string, prefix: string): CairnError {
  const deletion = `git push ${shellQuote(remote)} --delete ${shellQuote(prefix + branch)}`;
  return new CairnError(
    'remote-holds-forgotten',
    `${branch} on ${remote} holds what you forgot, and Cairn never forces.`,
    {
      hint: `To replace it, join both sides, run \`${deletion}\`, and push again. Or push under another branch name.`,
      next: { action: 'fetch', remote, join: true, lead: 'To join them' },
    },
  );
}

function forgottenIsBack(id: string): CairnError {
  return new CairnError('forgotten-point', `The branch holds Point ${shortId(id)}, which \`forget\` had replaced.`, {
    hint: 'Forget the same again, then push.',
    next: { action: 'forget', address: 'ADDRESS' },
  });
}
