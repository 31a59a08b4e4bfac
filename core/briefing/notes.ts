import { randomUUID } from 'node:crypto';
import { callsUnnamed, namedByEnvironment } from '../agents/profiles';
import { listRefs } from '../git/refs';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { CairnError } from '../platform/errors';
import { checkBranchFits } from '../points/branches';
import { resolveAddress } from '../points/events';
import { readPoints } from '../points/log';
import { BRANCH_REFS, branchRef, DEFAULT_BRANCH, isBranchName, isReachable, REMOTE_REFS } from '../points/refs';
import { appendPoint } from '../points/store';

export interface NoteRequest {
  address: string;
  text: string;
  /** Who wrote it. By default a person, unless the environment shows that an agent is calling. */
  role?: 'user' | 'assistant';
}

export interface SavedNote {
  id: string;
  /** The full address of the event that it corrects. */
  target: string;
  branch: string;
  redactions: number;
}

/** Records, in a new Point, that an earlier event was wrong or has been superseded. */
export async function addNote(repo: Repo, { address, text, role = callerRole() }: NoteRequest): Promise<SavedNote> {
  if (text.trim() === '') {
    throw new CairnError('empty-note', 'The note is empty.', { hint: 'Say what was wrong, or what holds now.' });
  }
  const { address: target, point } = await resolveAddress(repo, address);
  const { id, branch, redactions } = await appendPoint(repo, {
    kind: 'note',
    title: text,
    git: {},
    ...(await placeFor(repo, point)),
    events: [{ id: randomUUID(), at: new Date().toISOString(), role, type: 'note', text, target }],
  });
  return { id, target, branch, redactions };
}

const callerRole = () => (callsUnnamed() || namedByEnvironment().length > 0 ? 'assistant' : 'user');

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
  const choices = names.length > 0 ? names : [DEFAULT_BRANCH, ...[...refs.keys()].map(branchOf)];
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
