import { randomUUID } from 'node:crypto';
import { callsUnnamed, namedByEnvironment } from '../agents/profiles';
import type { NoteKind, SessionEvent } from '../agents/session';
import { toRepoPaths } from '../checkpoints/paths';
import { listRefs } from '../git/refs';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { CairnError } from '../platform/errors';
import { checkBranchFits } from '../points/branches';
import { currentPointBranch, followsGitBranch } from '../points/current';
import { cleanEvent } from '../points/encode';
import { addressOf, resolveAddress } from '../points/events';
import { readPoints } from '../points/log';
import { BRANCH_REFS, branchRef, DEFAULT_BRANCH, isBranchName, isReachable, REMOTE_REFS } from '../points/refs';
import { appendPoint } from '../points/store';
import { contentOf, recordNotedHere, type StandingNote } from './standing-notes';

export interface NoteRequest {
  text: string;
  /** The event that it is about. */
  address?: string | undefined;
  /** By default that of the note it replaces, else a correction of `address`, else a decision. */
  kind?: NoteKind | undefined;
  /** Absolute, or relative to the current folder. By default those of the note it replaces. */
  paths?: string[] | undefined;
  /** Who wrote it. By default a person, unless the environment shows that an agent is calling. */
  role?: 'user' | 'assistant';
}

export interface SavedNote {
  id: string;
  /** Its own, in full like the next two. */
  address: string;
  target: string | null;
  replaces: string | null;
  kind: NoteKind;
  paths: string[];
  branch: string;
  redactions: number;
}

const MAX_PATHS = 100;

/** Records in a new Point what must outlive a conversation. `replaced` then no longer stands. */
export async function writeNote(repo: Repo, request: NoteRequest, replaced?: StandingNote): Promise<SavedNote> {
  const { address, text, role = callerRole() } = request;
  if (text.trim() === '') {
    throw new CairnError('empty-note', 'The note is empty.', { hint: 'Say what was wrong, or what holds now.' });
  }
  const target = address === undefined ? replaced?.target : (await resolveAddress(repo, address)).address;
  const kind = request.kind ?? replaced?.kind ?? (target === undefined ? 'decision' : 'correction');
  if (kind === 'correction' && target === undefined)
    throw new CairnError('invalid-argument', 'A correction needs the address of the event that it corrects.');
  const paths = request.paths?.length ? toRepoPaths(repo, request.paths).filter(Boolean) : (replaced?.paths ?? []);
  if (paths.length > MAX_PATHS) {
    throw new CairnError('invalid-argument', `A note can be tied to at most ${MAX_PATHS} paths.`, {
      hint: 'Name their folder.',
    });
  }

  const beside = kind === 'rule' ? undefined : (target ?? replaced?.address);
  const place =
    beside === undefined
      ? { branch: kind === 'rule' ? DEFAULT_BRANCH : await currentPointBranch(repo) }
      : await placeFor(repo, beside.replace(/:.*/, ''));
  const replaces = replaced?.address;
  const event: SessionEvent = {
    ...{ id: randomUUID(), at: new Date().toISOString(), role, type: 'note', text },
    ...{ kind, target, replaces, paths: paths.length > 0 ? paths : undefined },
  };
  await recordNotedHere(repo, role, contentOf(cleanEvent(event).event));
  const { id, branch, redactions } = await appendPoint(repo, {
    kind: 'note',
    title: text,
    git: {},
    ...place,
    events: [event],
  });
  return {
    id,
    address: addressOf(id, 0),
    target: target ?? null,
    replaces: replaces ?? null,
    kind,
    paths,
    branch,
    redactions,
  };
}

export const callerRole = (): 'user' | 'assistant' =>
  callsUnnamed() || namedByEnvironment().length > 0 ? 'assistant' : 'user';

/**
 * The branch on which the note travels with its target. The target itself is never made a parent: that would accept a
 * Session's turns, and the next push would publish them. Such a note waits on the branch that they will reach.
 */
async function placeFor(repo: Repo, target: string): Promise<{ branch: string; parents: string[] }> {
  const [[point], refs, holding] = await Promise.all([
    readPoints(repo, [target]),
    listRefs(repo, BRANCH_REFS, REMOTE_REFS),
    git(repo, ['for-each-ref', '--format=%(refname)', `--contains=${target}`, BRANCH_REFS, REMOTE_REFS]),
  ]);
  const savedFor = point?.manifest?.branch ?? DEFAULT_BRANCH;
  const holders = holding.split('\n').filter((ref) => isBranchName(branchOf(ref)));
  const local = holders.filter((ref) => ref.startsWith(BRANCH_REFS));
  const names = (local.length > 0 ? local : holders).map(branchOf);
  const choices =
    names.length > 0 ? names : [followsGitBranch(repo) ? savedFor : DEFAULT_BRANCH, ...[...refs.keys()].map(branchOf)];
  const branch = [savedFor, DEFAULT_BRANCH].find((name) => choices.includes(name)) ?? choices[0] ?? DEFAULT_BRANCH;

  const tip = refs.get(branchRef(branch));
  if (tip === undefined) await checkBranchFits(repo, branch);
  // Building on what was fetched keeps the branch fit to push. One that has diverged is the user's to join.
  const fetched = [...holders, ...refs.keys()].find((ref) => ref.startsWith(REMOTE_REFS) && branchOf(ref) === branch);
  const ahead = refs.get(fetched ?? '');
  const follows = ahead !== undefined && (tip === undefined || (await isReachable(repo, tip, [ahead])));
  return { branch, parents: follows ? [ahead] : [] };
}

const branchOf = (ref: string) => ref.replace(/^refs\/points\/(heads|remotes\/[^/]+)\//, '');
