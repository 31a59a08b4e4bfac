import { fingerprintId, writeFingerprint } from '../checkpoints/fingerprint';
import type { Fingerprint } from '../checkpoints/model';
import type { Scan } from '../checkpoints/scan';
import { takeSnapshot } from '../checkpoints/snapshot';
import { importTree } from '../git/fast-import';
import type { Repo } from '../git/repo';
import { withScratchObjects } from '../git/scratch';

/** The fingerprint id of the same files less these paths. Its tree must exist in `repo`. */
export async function fingerprintWithout(repo: Repo, fingerprint: Fingerprint, paths: string[]): Promise<string> {
  if (paths.length === 0) return fingerprintId(fingerprint);
  const tree = await importTree(
    repo,
    fingerprint.tree,
    paths.map((path) => ({ path })),
  );
  return fingerprintId({ tree, stamps: fingerprint.stamps.filter(({ path }) => !paths.includes(path)) });
}

/** The scan and the fingerprint id of the files now, less some paths. Writes nothing to the repository. */
export async function filesNow(repo: Repo, without: string[] = []): Promise<{ scan: Scan; fingerprint: string }> {
  const snapshot = await takeSnapshot(repo);
  const fingerprint = await withScratchObjects(repo, async (scratch) =>
    fingerprintWithout(scratch, await writeFingerprint(scratch, snapshot), without),
  );
  return { scan: snapshot.scan, fingerprint };
}
