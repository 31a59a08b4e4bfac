import { objectSizes, resolveCommit } from '../../git/objects';
import { updateRefs } from '../../git/refs';
import { askDestinations, pushRefs, type Connection, type Destination } from '../../git/remotes';
import type { Repo } from '../../git/repo';
import { CairnError } from '../../platform/errors';
import { shellQuote } from '../../platform/shell';
import { shortId } from '../../platform/text';
import { findBranch } from '../branches';
import { readReplacements } from '../forget/record';
import { logPoints, type Point } from '../log';
import { BRANCH_REFS, branchRef, DEFAULT_BRANCH, isReachable } from '../refs';
import { describeSecrets } from './describe';
import { findPrivateFiles, type PrivateFile } from './private-files';
import { chooseRemote, rememberRemote, trackingRefs } from './remotes';
import { scanPoints, type FoundSecret } from './scan';
import { sessionKey, summarizeSessions, type SessionSummary } from './sessions';

export interface PushPlan {
  remote: string;
  /** Where the push really goes, without credentials. */
  urls: string[];
  branch: string;
  /** What is sent, even if the branch moves on meanwhile. */
  tip: string;
  /** The remote's branch has the tip already. */
  upToDate: boolean;
  /** How many Points the remote lacks. */
  points: number;
  /** The Sessions of those Points. `isNew` when the remote has nothing of one yet. */
  sessions: (SessionSummary & { isNew: boolean })[];
  privateFiles: PrivateFile[];
  /** Any of these stops the push. */
  secrets: FoundSecret[];
}

/** Asks the remote what it has, and works out what a push would add. Changes nothing. */
export async function planPush(
  repo: Repo,
  options: Connection & { branch?: string; remote?: string } = {},
): Promise<PushPlan> {
  const { name: branch, tip } = await findBranch(repo, options.branch ?? DEFAULT_BRANCH);
  const remote = await chooseRemote(repo, options.remote);
  const destinations = await askDestinations(repo, remote, BRANCH_REFS, options);
  const replaced = await readReplacements(repo);
  const outgoing = new Map<string, Point>();
  const newSessions = new Set<string | undefined>();
  let upToDate = true;
  for (const destination of destinations) {
    const held = await knownTips(repo, destination);
    const theirs = destination.refs.get(branchRef(branch));
    if (theirs !== undefined) {
      if (held.includes(theirs) && (await isReachable(repo, tip, [theirs]))) continue;
      if (replaced.has(theirs)) throw holdsForgotten(remote, branch);
      if (!held.includes(theirs) || !(await isReachable(repo, theirs, [tip]))) throw diverged(remote, branch);
    }
    upToDate = false;
    const shared = new Set((await logPoints(repo, { from: held })).map(sessionKey));
    for (const point of await logPoints(repo, { from: [tip], not: held })) {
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
    upToDate,
    points: outgoing.size,
    sessions: summarizeSessions([...outgoing.values()]).map((each) => ({ ...each, isNew: newSessions.has(each.key) })),
    privateFiles: await findPrivateFiles(repo, paths),
    secrets,
  };
}

/** Whether the push shows the remote something of a kind that the user has not agreed to yet. */
export const needsConsent = (plan: PushPlan): boolean =>
  plan.sessions.some(({ isNew }) => isNew) || plan.privateFiles.length > 0;

/** Fails if the plan cannot be applied, so that a host need not ask first. */
export function refuseSecrets({ secrets }: PushPlan): void {
  const [first] = secrets;
  if (!first) return;
  throw new CairnError(
    'secret-found',
    `Nothing was sent, since these look like secrets:\n${describeSecrets(secrets)}`,
    {
      hint: `Remove each with \`cairn forget ADDRESS\`, as in \`cairn forget ${first.address}\`, then push again.`,
    },
  );
}

/** `verify: false` skips the repository's `pre-push` hook. */
export async function applyPush(repo: Repo, plan: PushPlan, options: Connection & { verify?: boolean } = {}) {
  const { branch, tip } = plan;
  const remote = await chooseRemote(repo, plan.remote);
  refuseSecrets(plan);
  if (!plan.upToDate) {
    if ((await readReplacements(repo)).has(tip)) {
      throw new CairnError('branch-moved', 'Something in this push was forgotten meanwhile, so nothing was sent.', {
        hint: 'Push again.',
      });
    }
    const outcome = await pushRefs(repo, remote, { [branchRef(branch)]: tip }, options);
    if (outcome.status === 'behind') throw diverged(remote, branch);
    if (outcome.status === 'refused') {
      throw new CairnError('push-refused', `${remote} refused the push:\n${outcome.words}`, {
        hint: `Your Points are safe here. Ask whether the server allows ${BRANCH_REFS}*, or choose another with --remote.`,
      });
    }
    if (outcome.status === 'stopped') {
      throw new CairnError('push-failed', `The push to ${remote} did not go through.\n${outcome.words}`.trim(), {
        hint: 'If the pre-push hook stopped it, --no-verify skips the hook. Otherwise check your access to the remote.',
      });
    }
    const ref = trackingRefs(remote) + branch;
    // Should a fetch move it first, that one has the later news.
    await updateRefs(repo, [{ ref, from: await resolveCommit(repo, ref), to: tip }]);
  }
  await rememberRemote(repo, remote);
}

/** The remote's tips that are here too. What lies below the others is unknown, and so counts as new. */
async function knownTips(repo: Repo, { refs }: Destination): Promise<string[]> {
  return [...(await objectSizes(repo, [...refs.values()])).keys()];
}

function diverged(remote: string, branch: string): CairnError {
  return new CairnError('branch-diverged', `${remote} has Points on ${branch} that you lack, so the push stopped.`, {
    hint: `Run \`cairn fetch --join${remote === 'origin' ? '' : ` --remote ${shellQuote(remote)}`}\`, then push again.`,
  });
}

function holdsForgotten(remote: string, branch: string): CairnError {
  const deletion = `git push ${shellQuote(remote)} --delete ${shellQuote(branchRef(branch))}`;
  return new CairnError(
    'remote-holds-forgotten',
    `${branch} on ${remote} holds what you forgot, and Cairn never forces.`,
    {
      hint: `To replace it, run \`cairn fetch --join\`, then \`${deletion}\`, and push again. Or push under another branch name.`,
    },
  );
}

function forgottenIsBack(id: string): CairnError {
  return new CairnError('forgotten-point', `The branch holds Point ${shortId(id)}, which \`forget\` had replaced.`, {
    hint: 'Run the same `cairn forget` again, then push.',
  });
}
