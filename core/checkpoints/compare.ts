import { diffTrees, treeEntries, type ChangeKind, type TreeChange } from '../git/diff';
import { importTree, Mode } from '../git/fast-import';
import { emptyTree, readObjects, treeOf } from '../git/objects';
import type { Repo } from '../git/repo';
import { git, runGit } from '../git/run';
import { withScratchObjects, withTemporaryFolder } from '../git/scratch';
import { findCheckpoint, listAllCheckpoints, momentOf, type ListedCheckpoint } from './find';
import type { Moment, Skipped } from './model';
import { toRepoPaths, within } from './paths';
import { renderFiles } from './render';
import { isSavepointPath } from './scan';
import { readRaw, takeSnapshot, treeEdits } from './snapshot';

export interface ChangedPath {
  path: string;
  change: ChangeKind;
}

export interface Difference {
  files: ChangedPath[];
  /** Left out of either side, so not compared. */
  skipped: Skipped[];
  patch?: string;
  patchFile?: Uint8Array;
}

export interface CheckpointContents extends Difference {
  checkpoint: ListedCheckpoint;
  /** The tree or commit to read its files from. */
  tree: string;
  /** Paths that were staged or in conflict. */
  staged: string[];
}

export interface CompareOptions {
  /** As the user gave them. */
  paths?: string[];
  patch?: boolean;
  /** Gives the patch as `git apply` needs it: byte for byte, and with binary files. */
  patchFile?: boolean;
}

/** What a Checkpoint holds: how its files differed from the HEAD of its time. */
export async function showCheckpoint(
  repo: Repo,
  name: string,
  options: CompareOptions = {},
): Promise<CheckpointContents> {
  const checkpoint = await findCheckpoint(repo, name);
  const moment = await momentOf(repo, checkpoint);
  const head = { tree: moment.head ?? emptyTree(repo), raw: [], skipped: [] };
  const difference = await withScratchObjects(repo, (scratch) => compare(scratch, head, moment, options));
  return { checkpoint, tree: moment.tree, staged: [...new Set(moment.index.map(({ path }) => path))], ...difference };
}

/** What changed from one Checkpoint to another, or to the files now. `from` and `to` are the trees to read from. */
export async function diffCheckpoints(
  repo: Repo,
  fromName: string,
  toName: string | undefined,
  options: CompareOptions = {},
): Promise<Difference & { from: string; to: string | null }> {
  const find = async (name: string) => momentOf(repo, await findCheckpoint(repo, name));
  const [from, to] = await Promise.all([find(fromName), toName === undefined ? undefined : find(toName)]);
  return withScratchObjects(repo, async (scratch) => ({
    from: from.tree,
    to: to?.tree ?? null,
    ...(await compare(scratch, from, to ?? (await filesNow(scratch)), options)),
  }));
}

type Side = Pick<Moment, 'tree' | 'raw' | 'skipped'>;

async function filesNow(repo: Repo): Promise<Side> {
  const snapshot = await takeSnapshot(repo);
  const tree = await importTree(repo, await treeOf(repo, snapshot.scan.head), treeEdits(repo, snapshot, new Set()));
  const skipped = snapshot.skipped.map(({ path, reason }) => ({ path, reason }));
  return { tree, raw: snapshot.raw.map(({ path }) => path), skipped };
}

async function compare(repo: Repo, from: Side, to: Side, options: CompareOptions): Promise<Difference> {
  const chosen = within(options.paths?.length ? toRepoPaths(repo, options.paths) : ['']);
  const skipped = [...new Map([...from.skipped, ...to.skipped].map((skip) => [skip.path, skip])).values()];
  const isSkipped = within(skipped.map(({ path }) => path));
  const changes = (await diffTrees(repo, from.tree, to.tree)).filter(
    ({ path }) => chosen(path) && !isSkipped(path) && !isSavepointPath(path),
  );
  const [fromRaw, toRaw] = [new Set(from.raw), new Set(to.raw)];
  const before = await treeOfSide(repo, changes, 'before', (path) => toRaw.has(path) && !fromRaw.has(path));
  const after = await treeOfSide(repo, changes, 'after', (path) => fromRaw.has(path) && !toRaw.has(path));
  const patch = ['diff-tree', '-p', '--no-renames', '--no-ext-diff', '--no-textconv', before, after];
  return {
    files: (await diffTrees(repo, before, after)).map(({ path, change }) => ({ path, change })),
    skipped: skipped.filter(({ path }) => chosen(path)),
    patch: options.patch ? await git(repo, patch, { config: { 'core.quotePath': 'false' } }) : undefined,
    patchFile: options.patchFile ? (await runGit(repo, [...patch, '--binary'])).stdout : undefined,
  };
}

/**
 * A tree of one side's changed files. Where only the other side has raw bytes, this one's file is checked out first,
 * so that line endings and filters do not show as changes.
 */
function treeOfSide(repo: Repo, changes: TreeChange[], side: 'before' | 'after', facesRaw: (path: string) => boolean) {
  const files = changes.flatMap(({ path, change, [side]: entry }) =>
    entry ? { path, ...entry, raw: change !== 'modified' || entry.mode === Mode.submodule || !facesRaw(path) } : [],
  );
  return withTemporaryFolder(async (root) => {
    await renderFiles(
      repo,
      files.filter(({ raw }) => !raw),
      root,
      undefined,
    );
    const edits = files.map(({ path, mode, id, raw }) =>
      raw ? { path, mode, id } : { path, mode, read: () => readRaw({ root }, path) },
    );
    return importTree(repo, emptyTree(repo), edits);
  });
}

export interface FileVersion {
  /** The newest Checkpoint that holds this version, and a safety one only if no other does. */
  checkpoint: ListedCheckpoint;
  tree: string;
  size: number;
}

/** Each different content that a file has in the Checkpoints, newest first. `path` is as the user gave it. */
export async function listFileVersions(repo: Repo, file: string): Promise<FileVersion[]> {
  const [path = ''] = toRepoPaths(repo, [file]);
  const holders = [];
  for (const checkpoint of await listAllCheckpoints(repo)) {
    holders.push({
      checkpoint,
      tree: checkpoint.kind === 'claudekit' ? (await momentOf(repo, checkpoint)).tree : checkpoint.id,
    });
  }
  const names = [];
  for (const { tree } of holders) {
    // Git reads one name a line.
    names.push(
      /[\r\n]/.test(path) ? ((await treeEntries(repo, tree, [path])).get(path)?.id ?? tree) : `${tree}:${path}`,
    );
  }
  const objects = await readObjects(repo, names, 0);
  const versions = new Map<string, FileVersion>();
  for (const [index, holder] of holders.entries()) {
    const object = objects[index];
    if (object?.type !== 'blob') continue;
    // A safety Checkpoint says least about a version.
    const known = versions.get(object.id)?.checkpoint.kind;
    if (known === 'safety' && holder.checkpoint.kind !== 'safety') versions.delete(object.id);
    if (!versions.has(object.id)) versions.set(object.id, { ...holder, size: object.size });
  }
  return [...versions.values()];
}
