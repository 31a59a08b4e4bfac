import { join } from 'node:path';
import { diffTrees } from '../git/diff';
import { Mode } from '../git/fast-import';
import { isObjectId } from '../git/objects';
import type { Repo } from '../git/repo';
import { lstatIfExists } from '../platform/files';
import { foldName } from '../platform/paths';
import type { FileEdit, Sighting, Uncaptured } from './model';
import { foldersAbove } from './paths';

/** Whether a stamp is that of a file hidden from Git, whose content the Checkpoint has. */
export const isContentStamp = (stamp: string): boolean => stamp === 'absent' || isObjectId(stamp);

/**
 * What was done to the files from one moment to the next, which is now, other than by a restore. A path that either
 * moment could not see is `uncaptured`: it is never taken for one that was absent, or that was as committed.
 */
export async function editsBetween(
  repo: Repo,
  from: Sighting,
  to: Sighting,
): Promise<{ edits: FileEdit[]; uncaptured: Uncaptured[] }> {
  const [was, is] = [stampsOf(from), stampsOf(to)];
  const restamped = [...new Set([...was.keys(), ...is.keys()])].filter((path) => was.get(path) !== is.get(path));
  const hidden = restamped.filter((path) => [was, is].every((stamps) => isContentStamp(stamps.get(path) ?? 'absent')));
  // An equal stamp vouches for a file, whatever staging it did to the tree.
  let edits: FileEdit[] = (await diffTrees(repo, from.fingerprint.tree, to.fingerprint.tree)).filter(
    ({ path }) => !was.has(path) || was.get(path) !== is.get(path),
  );
  // Every restore takes a Checkpoint, so none came between two neighbours.
  if (hidden.length > 0 || (to.number ?? 0) - (from.number ?? Infinity) > 1) {
    const { paths, retraced } = await (await import('./retrace')).retrace(repo, from, to, hidden);
    edits = [...edits.filter(({ path }) => !paths.has(path)), ...retraced];
  }

  const uncaptured = new Map<string, Uncaptured['reason']>();
  const leaveOut = (test: (edit: FileEdit) => boolean, reason: Uncaptured['reason']) => {
    const out = new Set(edits.filter(test));
    for (const { path } of out) if (!uncaptured.has(path)) uncaptured.set(path, reason);
    edits = edits.filter((edit) => !out.has(edit));
  };
  leaveOut(({ before, after }) => [before?.mode, after?.mode].includes(Mode.submodule), 'repository');
  for (const [side, unseen] of [
    [from, 'unseen-before'],
    [to, 'unseen-after'],
  ] as const) {
    const skips = skipsOf(side);
    if (skips.size === 0) continue;
    const skipOver = (path: string) => [...foldersAbove(path), path].find((each) => skips.has(each));
    for (const path of [...restamped, ...edits.map((edit) => edit.path)].flatMap((each) => skipOver(each) ?? [])) {
      const reason = skips.get(path);
      if (reason === 'agent-folder' || uncaptured.has(path)) continue;
      uncaptured.set(path, reason === 'submodule' || reason === 'nested-repository' ? 'repository' : unseen);
    }
    edits = edits.filter(({ path }) => skipOver(path) === undefined);
  }
  // A repository without a commit has no stamp, and is in no tree.
  for (const { path, reason } of to.skipped ?? []) {
    if (reason === 'nested-repository' && from.skipped?.every((each) => each.path !== path))
      uncaptured.set(path, 'repository');
  }
  leaveOut(wentOutOfSight(repo, edits), 'unseen-after');
  leaveOut(await cameIntoSight(repo, from, to, edits), 'unseen-before');
  return { edits, uncaptured: [...uncaptured].map(([path, reason]) => ({ path, reason })) };
}

const stampsOf = ({ fingerprint }: Sighting) => new Map(fingerprint.stamps.map(({ path, stamp }) => [path, stamp]));

/** Why each path was skipped. An earlier version kept no list, and then the stamps tell of the files. */
function skipsOf({ fingerprint, skipped }: Sighting): Map<string, string | undefined> {
  if (skipped) return new Map(skipped.map(({ path, reason }) => [path, reason]));
  return new Map(fingerprint.stamps.filter(({ stamp }) => !isContentStamp(stamp)).map(({ path }) => [path, undefined]));
}

/** Tests for a file that seems deleted, and is only ignored now. */
function wentOutOfSight(repo: Repo, edits: FileEdit[]): (edit: FileEdit) => boolean {
  // Where names ignore case, a file that was respelled is still found under its old name.
  const present = new Set(edits.filter(({ after }) => after).map(({ path }) => foldName(path)));
  const isFolder = (path: string) => lstatIfExists(join(repo.root, path))?.isDirectory();
  return ({ path, after }) =>
    !after && !present.has(foldName(path)) && foldersAbove(path).every(isFolder) && isFolder(path) === false;
}

/** Tests for a file that seems added, and may only have been ignored before. */
async function cameIntoSight(
  repo: Repo,
  from: Sighting,
  to: Sighting,
  edits: FileEdit[],
): Promise<(edit: FileEdit) => boolean> {
  const added = edits.filter(({ before }) => !before).map(({ path }) => path);
  const rules = { tree: from.checkpoint, excludes: from.excludes };
  const rulesChanged = from.excludes !== to.excludes || edits.some(({ path }) => /(^|\/)\.gitignore$/.test(path));
  const ignored = rulesChanged ? await (await import('./render')).knownIgnoredBy(repo, rules, added) : undefined;
  const earlier = new Set(edits.map(({ before }) => before?.id));
  const anyDeleted = edits.some(({ after }) => !after);
  const { at = 0 } = from;
  return ({ path, before, after }) => {
    if (before) return false;
    if (ignored?.has(path)) return true;
    // A rule in an ignored file, a forced add and a move from an ignored place leave no trace but the file's age.
    const stat = lstatIfExists(join(repo.root, path));
    if (!stat || (stat.birthtimeMs || stat.ctimeMs) >= at) return false;
    const mayBeRenamed = earlier.has(after?.id) || (anyDeleted && stat.mtimeMs >= at);
    return !mayBeRenamed;
  };
}
