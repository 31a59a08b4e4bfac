import { agentFolders } from '../checkpoints/agent-folders';
import { isContentStamp } from '../checkpoints/between';
import { UNCAPTURED_REASONS, type CheckpointState, type Uncaptured } from '../checkpoints/model';
import { isSafePath, within } from '../checkpoints/paths';
import { knownIgnoredBy } from '../checkpoints/render';
import type { KeepReason, Kept } from '../checkpoints/restore/model';
import { readCheckpointState } from '../checkpoints/store';
import type { Repo } from '../git/repo';
import type { Point } from '../points/log';
import type { FileChange } from '../points/manifest';

/**
 * Divides the changes of a turn's Points, oldest first, into those that both its Checkpoints saw and the rest.
 * Version 0.1.0 listed a file that one could not see as absent, or as committed, so the Checkpoints are asked again.
 */
export async function capturedChanges(repo: Repo, points: Point[]): Promise<{ files: FileChange[]; kept: Kept[] }> {
  const files: FileChange[] = [];
  const kept = new Map<string, KeepReason>();
  const agentFolderOf = agentFolders(repo);
  let previous: string | undefined;
  for (const { manifest } of points) {
    if (!manifest?.changes) continue;
    const { baseline, files: listed, uncaptured = [] } = manifest.changes;
    for (const { path, reason } of uncaptured) kept.set(path, isKnown(reason) ? reason : 'not-captured');
    const [from, to] = [previous ?? baseline, manifest.git.checkpoint ?? undefined];
    const [start, end] = await Promise.all(
      [from, to].map(async (id) => (id ? readCheckpointState(repo, id) : undefined)),
    );
    const added = listed.filter(({ path, before }) => before === null && isSafePath(path) && !path.includes('\0'));
    const rules = { tree: from, excludes: start?.excludes };
    const ignored = await knownIgnoredBy(repo, rules, start ? added.map(({ path }) => path) : []);
    const [missedBefore, missedAfter] = [missedBy(start, 'before'), missedBy(end, 'after')];
    for (const file of listed) {
      const own = agentFolderOf(file.path);
      if (own !== undefined) kept.set(own, 'agent-folder');
      else if (missedBefore(file) || ignored.has(file.path)) kept.set(file.path, 'unseen-before');
      else if (missedAfter(file)) kept.set(file.path, 'unseen-after');
      else files.push(file);
    }
    previous = to;
  }
  return { files, kept: [...kept].map(([path, reason]) => ({ path, reason })) };
}

const isKnown = (reason: string): reason is Uncaptured['reason'] => Object.hasOwn(UNCAPTURED_REASONS, reason);

/** Tests whether one side of a change is other than what was on disk when this Checkpoint was taken. */
function missedBy(state: CheckpointState | undefined, side: 'before' | 'after'): (file: FileChange) => boolean {
  const skipped = within(state?.skipped.map(({ path }) => path) ?? []);
  const hidden = new Map(state?.fingerprint?.stamps.map(({ path, stamp }) => [path, stamp]));
  return (file) => {
    const stamp = file.raw ? undefined : hidden.get(file.path);
    return skipped(file.path) || (stamp !== undefined && isContentStamp(stamp) && stamp !== (file[side] ?? 'absent'));
  };
}

/** The repositories inside the worktree in which a turn may have worked unseen. */
export async function repositoriesAround(repo: Repo, { manifest }: Point): Promise<Kept[]> {
  const state = manifest?.git.checkpoint ? await readCheckpointState(repo, manifest.git.checkpoint) : undefined;
  return state?.skipped.filter(({ reason }) => reason === 'nested-repository' || reason === 'submodule') ?? [];
}
