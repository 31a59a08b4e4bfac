import { join } from 'node:path';
import { treeEntries } from '../git/diff';
import { Mode } from '../git/fast-import';
import { objectSizes } from '../git/objects';
import { booleanSetting, type Repo } from '../git/repo';
import { lstatIfExists } from '../platform/files';
import type { Content, FileEdit, Sighting, Touched } from './model';
import { renderedIds, type WantedFile } from './render';
import { listCheckpoints, readCheckpointState, stateOf } from './store';

/** `key` is equal for two versions that are the same on disk, however each is stored. */
type Version = Content & { key: string };
type Versions = Map<string, Version>;

interface Restore {
  touched: Set<string>;
  merged: Set<string>;
  before: Versions;
  after: Versions;
}

/**
 * Follows through the Checkpoints the paths that two fingerprints cannot account for: the `hidden` ones, and those that
 * a restore touched in between. A file that was edited both before and after a revert has an edit for each.
 */
export async function retrace(
  repo: Repo,
  from: Sighting,
  to: Sighting,
  hidden: string[],
): Promise<{ paths: Set<string>; retraced: FileEdit[] }> {
  const restores = await restoresBetween(repo, from, to);
  const paths = new Set([...hidden, ...restores.flatMap(({ touched }) => [...touched])]);
  if (paths.size === 0) return { paths, retraced: [] };
  const [first, last] = await Promise.all([
    versionsIn(repo, from.checkpoint, [...paths]),
    versionsIn(repo, to.checkpoint, [...paths]),
  ]);
  // A Checkpoint takes an absent skip-worktree file for the committed one, but these were there.
  for (const path of hidden) if (!lstatIfExists(join(repo.root, path))) last.delete(path);
  return { paths, retraced: [...paths].flatMap((path) => editsOf(path, first.get(path), restores, last.get(path))) };
}

function editsOf(path: string, first: Version | undefined, restores: Restore[], last: Version | undefined): FileEdit[] {
  let [current, edits]: [Version | undefined, FileEdit[]] = [first, []];
  // The edits that each version holds. A restore or an undo that brings one back brings them back.
  const held = new Map([[first?.key, edits]]);
  const reach = (version: Version | undefined) => {
    if (version?.key !== current?.key) edits = [...edits, { path, before: current, after: version }];
    held.set(version?.key, edits);
  };
  for (const { before, after, merged } of restores.filter(({ touched }) => touched.has(path))) {
    reach(before.get(path));
    current = after.get(path);
    edits = held.get(current?.key) ?? (merged.has(path) ? edits : []);
  }
  reach(last);
  return edits;
}

/** Oldest first. */
async function restoresBetween(repo: Repo, { number: from = Infinity }: Sighting, { number: to = 0 }: Sighting) {
  const restores: Restore[] = [];
  for (const safety of to - from > 1 ? await listCheckpoints(repo) : []) {
    if (safety.kind !== 'safety' || safety.number <= from || safety.number >= to) continue;
    const { touched } = await stateOf(repo, safety);
    if (!touched?.left) continue;
    restores.unshift({
      touched: new Set(touched.files),
      merged: new Set(touched.merged),
      before: await versionsIn(repo, safety.id, touched.files),
      after: await keyed(repo, leftBy(touched)),
    });
  }
  return restores;
}

/** The files that a restore left, without those that it deleted. */
export const leftBy = ({ files, left = [] }: Touched): WantedFile[] =>
  files.flatMap((path, at) => (left[at] ? { path, ...left[at] } : []));

async function versionsIn(repo: Repo, checkpoint: string, paths: string[]): Promise<Versions> {
  const [entries, state] = await Promise.all([
    treeEntries(repo, checkpoint, paths),
    readCheckpointState(repo, checkpoint),
  ]);
  const raw = new Set(state?.raw);
  return keyed(
    repo,
    [...entries].map(([path, entry]) => ({ path, ...entry, raw: raw.has(path) || entry.mode === Mode.submodule })),
  );
}

async function keyed(repo: Repo, files: WantedFile[]): Promise<Versions> {
  const ids = await idsOnDisk(repo, files);
  const trustModes = booleanSetting(repo, 'core.fileMode', true);
  return new Map(
    files.map(({ path, ...content }) => [
      path,
      { ...content, key: [ids.get(path), trustModes && content.mode].join() },
    ]),
  );
}

/** As `renderedIds`, for files whose Checkpoint may be gone. Then its blob's id is all that is known of a file. */
export async function idsOnDisk(repo: Repo, files: WantedFile[]): Promise<Map<string, string>> {
  const present = await objectSizes(
    repo,
    files.flatMap(({ id, raw }) => (raw ? [] : id)),
  );
  return renderedIds(
    repo,
    files.map((file) => ({ ...file, raw: !present.has(file.id) || file.raw })),
  );
}
