import { join } from 'node:path';
import { changeKind, diffTrees, type ChangeKind } from '../git/diff';
import { isObjectId, objectSizes, treeOf } from '../git/objects';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { withScratchObjects } from '../git/scratch';
import { CairnError } from '../platform/errors';
import { lstatIfExists } from '../platform/files';
import { fingerprintId, writeFingerprint } from './fingerprint';
import type { Fingerprint } from './model';
import type { Scan } from './scan';
import { sizeAndTime, takeSnapshot } from './snapshot';
import { readCheckpointState } from './store';

export interface Drift {
  path: string;
  change: ChangeKind;
}

export interface Comparison {
  scan: Scan;
  current: Fingerprint;
  /** Undefined when the files differ, but this repository no longer has the saved ones to say how. */
  drift: Drift[] | undefined;
}

/**
 * Compares the files now with a saved fingerprint id, by content. Writes nothing to the repository.
 * The Checkpoint that was taken with it, if this repository still has it, tells about files too large to capture.
 */
export async function findDrift(repo: Repo, savedId: string, checkpointId?: string): Promise<Comparison> {
  const snapshot = await takeSnapshot(repo);
  const { scan } = snapshot;
  return withScratchObjects(repo, async (scratch) => {
    const current = await writeFingerprint(scratch, snapshot);
    if (fingerprintId(current) === savedId) return { scan, current, drift: [] };
    const saved = await savedFingerprint(repo, savedId, checkpointId);
    if (!saved || !(await objectSizes(scratch, [saved.tree])).has(saved.tree))
      return { scan, current, drift: undefined };
    return { scan, current, drift: await compareFingerprints(scratch, saved, current) };
  });
}

/** The files that differ from a Checkpoint. Undefined where this repository does not have it, or cannot tell. */
export async function driftSince(repo: Repo, checkpoint: string): Promise<string[] | undefined> {
  if (!(await objectSizes(repo, [checkpoint])).has(checkpoint)) return undefined;
  try {
    const { tree = await treeOf(repo, checkpoint), stamps = [] } =
      (await readCheckpointState(repo, checkpoint))?.fingerprint ?? {};
    return (await findDrift(repo, fingerprintId({ tree, stamps }), checkpoint)).drift?.map(({ path }) => path);
  } catch (error) {
    if (error instanceof CairnError) return undefined;
    throw error;
  }
}

async function savedFingerprint(repo: Repo, id: string, checkpointId?: string): Promise<Fingerprint | undefined> {
  if (isObjectId(id)) return { tree: id, stamps: [] };
  const { tree, stamps = [] } =
    (checkpointId ? await readCheckpointState(repo, checkpointId) : undefined)?.fingerprint ?? {};
  const fingerprint = tree === undefined ? undefined : { tree, stamps };
  return fingerprint && fingerprintId(fingerprint) === id ? fingerprint : undefined;
}

async function compareFingerprints(repo: Repo, saved: Fingerprint, current: Fingerprint): Promise<Drift[]> {
  const changes = new Map((await diffTrees(repo, saved.tree, current.tree)).map(({ path, change }) => [path, change]));
  const now = new Map(current.stamps.map(({ path, stamp }) => [path, stamp]));
  for (const { path, stamp } of saved.stamps) {
    const stat = lstatIfExists(join(repo.root, path));
    // A large file that was staged or committed since is in the tree now, but has not changed.
    if (now.get(path) === stamp || (stat && sizeAndTime(stat) === stamp)) changes.delete(path);
    else changes.set(path, stat ? 'modified' : 'deleted');
    now.delete(path);
  }
  for (const [path, stamp] of now) {
    const existed = (await git(repo, ['ls-tree', saved.tree, '--', path])) !== '';
    changes.set(path, changeKind(existed || undefined, stamp === 'absent' ? undefined : stamp));
  }
  return [...changes].map(([path, change]) => ({ path, change })).sort((a, b) => (a.path < b.path ? -1 : 1));
}
