import { statePath, type Repo } from '../git/repo';
import { git } from '../git/run';
import { readState } from '../platform/files';
import { withLock } from '../platform/lock';
import { captioned, readCaptions } from './captions';
import type { Checkpoint } from './model';
import { parseCheckpoint } from './store';

/** Which list of Checkpoints is this worktree's. It lives in the worktree's Git directory, and goes with it. */
export interface Ledger {
  /** Random, so that a new worktree never inherits the list of a removed one with the same name. */
  worktree: string;
  /** The highest number given so far, even if that Checkpoint was deleted. */
  last: number;
  /** What was stored since retention last ran. */
  unpruned?: { count: number; bytes: number };
}

export const ledgerPath = (repo: Repo): string => statePath(repo, 'checkpoints.json');

export const readLedger = (repo: Repo): Promise<Ledger | undefined> => readState<Ledger>(ledgerPath(repo));

export const checkpointRef = (ledger: Pick<Ledger, 'worktree'>, number: number): string =>
  `refs/checkpoints/${ledger.worktree}/${number}`;

/** This worktree's Checkpoints, newest first. */
export async function listCheckpoints(
  repo: Repo,
  options: { limit?: number; worktree?: string } = {},
): Promise<Checkpoint[]> {
  const worktree = options.worktree ?? (await readLedger(repo))?.worktree;
  if (worktree === undefined) return [];
  const output = await git(repo, [
    'for-each-ref',
    '--sort=-version:refname',
    '--format=%(objectname)%00%(contents)%00',
    ...(options.limit === undefined ? [] : [`--count=${options.limit}`]),
    `refs/checkpoints/${worktree}/`,
  ]);
  const captions = await readCaptions(repo);
  return [...output.matchAll(/(\w+)\0([^\0]*)\0/g)]
    .flatMap(([, id = '', message = '']) => parseCheckpoint(id, message) ?? [])
    .map((checkpoint) => captioned(checkpoint, captions));
}

/** Held while a Checkpoint is taken, restored or deleted. So a higher number is a later moment, and never mid-restore. */
export const withCheckpointLock = <T>(repo: Repo, action: () => Promise<T>): Promise<T> =>
  withLock(statePath(repo, 'checkpoints.lock'), action);
