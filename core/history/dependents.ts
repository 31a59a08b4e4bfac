import type { Checkpoint, CheckpointKind } from '../checkpoints/model';
import type { Repo } from '../git/repo';
import { firstFew, oneLine, shortId } from '../platform/text';
import { streamPoints } from '../points/log';

const BY_KIND: Partial<Record<CheckpointKind, string>> = {
  safety: 'The restore that it was made for can no longer be undone.',
  savepoint: 'Its Savepoint can no longer show or restore the files as saved.',
};

const LISTED = 10;

/** What is lost with these Checkpoints besides their files, a sentence each. */
export async function describeDependents(repo: Repo, checkpoints: Checkpoint[]): Promise<string[]> {
  const ids = new Set<string | null | undefined>(checkpoints.map(({ id }) => id));
  const points = [];
  for await (const { id, title, manifest } of streamPoints(repo)) {
    const { git, changes } = manifest ?? {};
    const rewinds = ids.has(git?.checkpoint) && !git?.commit;
    // A revert needs only the blobs, which a commit or another Checkpoint may keep.
    const reverts = changes?.files.length && (ids.has(changes.baseline) || ids.has(git?.checkpoint));
    const losses = [rewinds ? 'can no longer be rewound to' : [], reverts ? 'may no longer be reverted' : []].flat();
    if (losses.length > 0) points.push(`Point ${shortId(id)} "${oneLine(title, 60)}" ${losses.join(', and ')}.`);
  }
  const byKind = checkpoints.flatMap(({ kind, number }) => {
    const loss = BY_KIND[kind];
    return loss && checkpoints.length > 1 ? `#${number}: ${loss}` : (loss ?? []);
  });
  return [...firstFew(byKind, LISTED), ...firstFew(points, LISTED)];
}
