import { importTree, Mode, type TreeEdit } from '../git/fast-import';
import { emptyTree, objectSizes } from '../git/objects';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { withScratchObjects } from '../git/scratch';
import { isSafePath } from '../checkpoints/paths';
import type { RestorePlan } from '../checkpoints/restore/model';
import { readRaw } from '../checkpoints/snapshot';
import { quotePath } from '../platform/text';
import type { Point } from '../points/log';

const DIFF = ['diff-tree', '-r', '--patch', '--find-renames', '--no-ext-diff', '--no-textconv'];
const NAMES_AS_THEY_ARE = { config: { 'core.quotePath': 'false' } };

const between = (repo: Repo, sides: TreeEdit[][]): Promise<string> =>
  withScratchObjects(repo, async (scratch) => {
    const trees = [];
    for (const edits of sides) trees.push(await importTree(scratch, emptyTree(repo), edits));
    return git(scratch, [...DIFF, ...trees], NAMES_AS_THEY_ARE);
  });

export const patchOfCommit = (repo: Repo, commit: string): Promise<string> =>
  git(repo, [...DIFF, '--root', '--no-commit-id', commit], NAMES_AS_THEY_ARE);

/** What a turn did to the files, or what a commit Point's commit did. `missing` says what this repository cannot show. */
export async function patchOfPoint(repo: Repo, { manifest }: Point): Promise<{ patch: string; missing: string[] }> {
  const [commit, all = []] = [manifest?.git.commit, manifest?.changes?.files];
  const ids = [commit ?? [], ...all.map(({ before, after }) => [before ?? [], after ?? []].flat())].flat();
  const present = await objectSizes(repo, ids);
  if (commit) {
    const patch = present.has(commit) && (await patchOfCommit(repo, commit));
    return patch === false ? { patch: '', missing: ['its commit'] } : { patch, missing: [] };
  }
  const files = all.filter(
    ({ path, before, after }) => isSafePath(path) && [before, after].every((id) => id === null || present.has(id)),
  );
  // A file that is listed twice goes from its first version to its last.
  const side = (listed: typeof files, at: 0 | 1) =>
    [...new Map(listed.map((file) => [file.path, file])).values()].flatMap(({ path, modes, before, after }) => {
      const id = at === 0 ? before : after;
      return id === null ? [] : { path, mode: modes?.[at] ?? Mode.file, id };
    });
  return {
    patch: files.length > 0 ? await between(repo, [side(files.toReversed(), 0), side(files, 1)]) : '',
    missing: all.filter((file) => !files.includes(file)).map(({ path }) => quotePath(path)),
  };
}

/** What carrying out a revert would do to the files as they are. */
export const patchOfPlan = (repo: Repo, { steps }: RestorePlan): Promise<string> =>
  between(repo, [
    steps.flatMap(({ path, found }) => (found ? { path, mode: found.mode, read: () => readRaw(repo, path) } : [])),
    steps.flatMap(({ path, wanted }) => (wanted ? { path, mode: wanted.mode, id: wanted.id } : [])),
  ]);
