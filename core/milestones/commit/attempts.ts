import { readdir, readFile, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { applyStaging } from '../../checkpoints/restore/staging';
import { diffTrees } from '../../git/diff';
import { treeOf } from '../../git/objects';
import type { Repo } from '../../git/repo';
import { git, splitRecords } from '../../git/run';
import { hasCode } from '../../platform/errors';
import { ifExists, lstatIfExists, removeFile, uniqueName } from '../../platform/files';
import type { State } from '../../state/declarations';
import { stateFile, stateFolder, withStateLock } from '../../state/store';

export type Intent = State<'intent'>;

/** Git can outlive a Cairn that was killed, and needs its folder until it ends. */
const ABANDONED_MS = 24 * 60 * 60_000;

const attemptsPath = (repo: Repo) => stateFolder(repo, 'commits');
const intentOf = (repo: Repo, folder: string) => stateFile(repo, 'intent', basename(folder));

export const withCommitLock = <T>(repo: Repo, action: () => Promise<T>, waitMs?: number): Promise<T> =>
  withStateLock(repo, ['commit'], action, waitMs);

/** Makes the folder that holds one attempt's index and hooks, and that tells the next command what was under way. */
export async function beginAttempt(repo: Repo, intent: Intent): Promise<string> {
  const folder = join(attemptsPath(repo), uniqueName());
  await intentOf(repo, folder).write(intent);
  return folder;
}

export const endAttempt = (folder: string): Promise<void> =>
  rm(folder, { recursive: true, force: true, maxRetries: 3 });

/** What an attempt writes into the user's `index.lock`, so that it is never mistaken for another program's. */
export const lockOwner = (folder: string): string => `cairn ${basename(folder)}`;

/** Whether this commit is the intended one. */
export async function fulfils(repo: Repo, revision: string, { head, tree }: Intent): Promise<boolean> {
  const args = ['rev-list', '-1', '--ignore-missing', '--format=%T %P', revision, '--'];
  return (await git(repo, args)).split('\n')[1] === `${tree} ${head ?? ''}`;
}

/** Brings the index up to a commit that has been made. A path that the user has staged anew is left alone. */
export async function catchUpIndex(repo: Repo, folder: string, { head, tree }: Intent): Promise<void> {
  const lock = join(repo.gitDir, 'index.lock');
  if ((await ifExists(readFile(lock, 'utf8')))?.trim() === lockOwner(folder)) removeFile(lock);
  if (lstatIfExists(join(folder, 'indexed'))) return;
  const before = await treeOf(repo, head);
  const args = ['diff-index', '--cached', '--ita-invisible-in-index', '--name-only', '-z', before, '--'];
  const restaged = new Set(splitRecords(await git(repo, args)));
  const behind = (await diffTrees(repo, before, tree)).filter(({ path }) => !restaged.has(path));
  const steps = behind.map(({ path, after }) => ({ path, stage: 0, entry: after }));
  if (steps.length > 0) await applyStaging(repo, steps, []);
}

/** Completes what a killed commit left undone. The caller holds the commit lock. */
export async function settleAttempts(repo: Repo): Promise<void> {
  for (const folder of await listAttempts(repo)) {
    const intent = intentOf(repo, folder).read();
    const made = intent !== undefined && (await fulfils(repo, 'HEAD', intent));
    if (made) await catchUpIndex(repo, folder, intent);
    if (made || Date.now() - Number(lstatIfExists(folder)?.mtimeMs ?? 0) > ABANDONED_MS) await endAttempt(folder);
  }
}

/** The same for a caller without the lock. It writes nothing unless a commit was interrupted. */
export async function finishInterrupted(repo: Repo): Promise<void> {
  if ((await listAttempts(repo)).length === 0) return;
  try {
    await withCommitLock(repo, () => settleAttempts(repo), 100);
  } catch (error) {
    // The commit is still running, or a sandbox keeps this caller from mending it.
    if (!hasCode(error, 'locked', 'read-only')) throw error;
  }
}

async function listAttempts(repo: Repo): Promise<string[]> {
  return ((await ifExists(readdir(attemptsPath(repo)))) ?? []).map((name) => join(attemptsPath(repo), name));
}
