import { momentOf } from '../checkpoints/find';
import type { Moment } from '../checkpoints/model';
import { isSavepointPath } from '../checkpoints/scan';
import { readCheckpoint } from '../checkpoints/store';
import { diffTrees } from '../git/diff';
import { emptyTree, resolveCommit } from '../git/objects';
import { listRefs } from '../git/refs';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import type { Action, Advice } from '../platform/actions';
import { CairnError } from '../platform/errors';
import { shortId } from '../platform/text';
import { readPoints, type Point } from './log';
import { FETCHED_FILES, readPublished, treeFault } from './published';

export interface PointFiles {
  /** The Point that cites them. A note or a join has the files of its first parent. */
  point: string;
  from: 'checkpoint' | 'fetched' | 'commit';
  /** The Checkpoint or commit that the Point cites. */
  cited: string;
  /** Its `tree` is the id of a commit. */
  moment: Moment;
}

/** The files of the Point with this id: its Checkpoint, else those fetched for it, else its commit. */
export async function filesOfPoint(repo: Repo, id: string): Promise<PointFiles | undefined> {
  const point = await citingPoint(repo, id);
  const { checkpoint, commit, branch, head = null } = point?.manifest?.git ?? {};
  if (!point) return undefined;
  const found = (from: PointFiles['from'], cited: string, moment: Omit<Moment, 'name'>): PointFiles => {
    return { point: point.id, from, cited, moment: { branch, ...moment, name: `Point ${shortId(id)}` } };
  };
  if (checkpoint) {
    const own = await ownCheckpoint(repo, checkpoint);
    if (own) return found('checkpoint', checkpoint, await momentOf(repo, own));
    const fetched = await fetchedFiles(repo, checkpoint, head);
    if (fetched) return found('fetched', checkpoint, fetched);
  }
  if (!commit || (await resolveCommit(repo, commit)) !== commit) return undefined;
  return found('commit', commit, { tree: commit, head: commit, raw: [], skipped: [], index: [] });
}

/** As `filesOfPoint`, for writing or sending them. `advice` is the next step when there are none. */
export async function requireFilesOfPoint(repo: Repo, id: string, advice = ELSEWHERE): Promise<PointFiles> {
  const files = await filesOfPoint(repo, id);
  if (!files) {
    const { checkpoint, commit } = (await citingPoint(repo, id))?.manifest?.git ?? {};
    const cause = checkpoint
      ? 'its Checkpoint was deleted or pruned, or is in another clone'
      : commit
        ? `its commit ${shortId(commit)} is not in this repository`
        : 'it was saved without a Checkpoint';
    throw new CairnError('no-point-files', `The files of Point ${shortId(id)} are not here: ${cause}.`, advice);
  }
  const fault = files.from === 'checkpoint' ? undefined : await treeFault(repo, files.moment.tree);
  if (fault === undefined) return files;
  throw new CairnError('unsafe-point-files', `The files of Point ${shortId(id)} cannot be used: ${fault}.`, {
    next: WITHOUT_FILES,
  });
}

const WITHOUT_FILES: Action = { action: 'resume', lead: 'To continue the conversation without them' };

const ELSEWHERE: Advice = {
  hint: 'They can come with a branch that ends at this Point.',
  next: [
    { action: 'push-files', lead: 'In the clone that has them' },
    { action: 'fetch', lead: 'Then, here' },
    WITHOUT_FILES,
  ],
};

async function citingPoint(repo: Repo, id: string): Promise<Point | undefined> {
  let [point] = await readPoints(repo, [id]);
  while (point?.parents[0] && (point.kind === 'note' || point.kind === 'join'))
    [point] = await readPoints(repo, [point.parents[0]]);
  return point;
}

/** A fetched Point can cite any commit, and a fetched commit can look like a Checkpoint. Only ours have a ref. */
async function ownCheckpoint(repo: Repo, id: string) {
  const ids = await git(repo, ['for-each-ref', '--format=%(objectname)', 'refs/checkpoints/']);
  return ids.includes(id) ? readCheckpoint(repo, id) : undefined;
}

async function fetchedFiles(repo: Repo, checkpoint: string, head: string | null) {
  for (const [ref, tree] of await listRefs(repo, FETCHED_FILES)) {
    const files = ref.endsWith(`/${checkpoint}`) ? await readPublished(repo, tree) : undefined;
    if (!files || 'fault' in files || files.head !== head) continue;
    // Staged, a file stays as it was sent even where this clone would ignore it, or convert its line endings.
    const index = (await diffTrees(repo, head ?? emptyTree(repo), tree))
      .filter(({ path }) => !isSavepointPath(path))
      .map(({ path, after }) => ({ path, stage: 0, entry: after }));
    return { tree, head, raw: [], skipped: files.skipped, index };
  }
  return undefined;
}
