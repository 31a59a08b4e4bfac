import { isObjectId } from '../../git/objects';
import { listRefs, updateRefs } from '../../git/refs';
import type { Repo } from '../../git/repo';
import { PUBLISHED_FILES, readPublished, treeFault } from '../../points/published';
import type { SkippedBranch } from '../inspect';

/** Checks the refs below `prefix` that differ from `before`, and drops those that are no Point's files. */
export async function inspectFetchedFiles(repo: Repo, prefix: string, before: Map<string, string>) {
  let arrived = 0;
  const skipped: SkippedBranch[] = [];
  for (const [ref, id] of await listRefs(repo, prefix)) {
    if (before.get(ref) === id) continue;
    const name = ref.slice(prefix.length);
    const files = isObjectId(name) ? await readPublished(repo, id) : { fault: 'its name is not an id' };
    const reason = 'fault' in files ? files.fault : await treeFault(repo, id);
    if (reason === undefined) arrived++;
    else {
      skipped.push({ name: PUBLISHED_FILES + name, reason });
      await updateRefs(repo, [{ ref, from: id, to: undefined }]);
    }
  }
  return { arrived, skipped };
}
