import { resolveCommit } from '../git/objects';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { CairnError } from '../platform/errors';
import { shortId } from '../platform/text';
import { captioned, readCaptions } from './captions';
import { listClaudekitStashes, stashMoment, type ClaudekitStash } from './claudekit';
import { listOfRemovedWorktrees, readLedger } from './ledger';
import { checkpointRef, isTemporary, type Checkpoint, type Moment } from './model';
import { listCheckpoints, readCheckpoint, stateOf } from './store';

export type ListedCheckpoint = Checkpoint | ClaudekitStash;

/** This worktree's Checkpoints and claudekit's stashes, newest first. */
export async function listAllCheckpoints(repo: Repo, limit?: number): Promise<ListedCheckpoint[]> {
  const [ours, stashes] = await Promise.all([listCheckpoints(repo, { limit }), listClaudekitStashes(repo)]);
  const merged: ListedCheckpoint[] = [];
  // Each list keeps its own order, whatever the clock did.
  for (const checkpoint of ours) {
    while (stashes[0] && stashes[0].createdAt > checkpoint.createdAt) merged.push(...stashes.splice(0, 1));
    merged.push(checkpoint);
  }
  return [...merged, ...stashes].slice(0, limit);
}

/** The same, and after them those that somebody asked for in worktrees that were removed. */
export async function listWithRemoved(repo: Repo, limit?: number): Promise<ListedCheckpoint[]> {
  const here = await listAllCheckpoints(repo, limit);
  const removed = here.length === limit ? [] : await listOfRemovedWorktrees(repo);
  return [...here, ...removed.filter(({ kind }) => !isTemporary(kind))].slice(0, limit);
}

/** What `latest` may mean, newest first. All worktrees share the stash list, so only this branch's stashes count. */
export async function latestCandidates(repo: Repo): Promise<ListedCheckpoint[]> {
  const all = (await listAllCheckpoints(repo)).filter(({ kind }) => kind !== 'safety');
  if (!all.some(({ kind }) => kind === 'claudekit')) return all;
  const current = (await git(repo, ['branch', '--show-current'])) || null;
  return all.filter(({ kind, branch }) => kind !== 'claudekit' || branch === current);
}

/** The Checkpoint with this number or id, or the claudekit stash with this id or place. Here `latest` is just the newest. */
export async function findCheckpoint(repo: Repo, name: string): Promise<ListedCheckpoint> {
  const found = await lookUp(repo, name);
  if (found) return found.kind === 'claudekit' ? found : captioned(found, readCaptions(repo));
  const message = name === 'latest' ? 'There is no Checkpoint yet.' : `There is no Checkpoint "${name}" here.`;
  throw new CairnError('unknown-checkpoint', message, { next: { action: 'list-checkpoints' } });
}

async function lookUp(repo: Repo, name: string): Promise<ListedCheckpoint | undefined> {
  if (name === 'latest') return (await latestCandidates(repo))[0];
  // A mistyped number, or that of a deleted Checkpoint, must not pass for the start of another's id.
  if (/^(#\d+|\d{1,6})$/.test(name)) {
    const ledger = await readLedger(repo);
    return ledger && readCheckpoint(repo, checkpointRef(ledger.worktree, Number(name.replace('#', ''))));
  }
  const commit = /^[0-9a-f]{4,64}$/i.test(name) ? await resolveCommit(repo, name) : undefined;
  // Git would also take a branch or tag that is spelled like an id.
  const id = commit?.startsWith(name.toLowerCase()) ? commit : undefined;
  const checkpoint = id === undefined ? undefined : await readCheckpoint(repo, id);
  return checkpoint ?? (await listClaudekitStashes(repo)).find((stash) => stash.id === id || stash.stash === name);
}

export async function momentOf(repo: Repo, checkpoint: ListedCheckpoint): Promise<Moment> {
  const savedAt = checkpoint.createdAt;
  if (checkpoint.kind === 'claudekit') return { ...(await stashMoment(repo, checkpoint)), savedAt };
  const { raw, skipped, index, excludes } = await stateOf(repo, checkpoint);
  const { number, id, head, branch } = checkpoint;
  const own = (await readLedger(repo))?.worktree;
  // Here the number of another worktree's Checkpoint means a different one.
  const isOwn = own !== undefined && (await resolveCommit(repo, checkpointRef(own, number))) === id;
  const name = `Checkpoint ${isOwn ? number : shortId(id)}`;
  return { name, tree: id, head, branch, savedAt, raw, skipped, index, excludes };
}
