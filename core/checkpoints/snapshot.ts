import { readFileSync, readlinkSync, type BigIntStats } from 'node:fs';
import { join } from 'node:path';
import { Mode, type TreeEdit } from '../git/fast-import';
import { objectId } from '../git/objects';
import { booleanSetting, numberSetting, type Repo } from '../git/repo';
import { git } from '../git/run';
import { parseStatus, type Entry, type StatusEntry } from '../git/status';
import { CairnError, hasCode, isMissing } from '../platform/errors';
import { lstatIfExists } from '../platform/files';
import { shortHash } from '../platform/hash';
import { MB } from '../platform/text';
import { readExcludes } from './excludes';
import type { IndexChange, Skipped, SkipReason } from './model';
import { isSavepointPath, scanWorktree, type Scan } from './scan';
import { enforceLimits } from './settings';

/** A file to be stored as the bytes that it has on disk. */
export interface RawFile extends Entry {
  path: string;
  size: number;
  /** Kept for as many files as fit in {@link HELD_BYTES}. The others are read again when stored. */
  content?: Buffer;
}

/** The files at one moment, as a difference from HEAD. Nothing of it is in Git yet. */
export interface Snapshot {
  scan: Scan;
  raw: RawFile[];
  /** Staged content that stands in for a file which is not read: outside a sparse checkout, huge, or a submodule. */
  referenced: (Entry & { path: string })[];
  deleted: string[];
  skipped: (Skipped & { stamp?: string })[];
  index: IndexChange[];
  excludes: string | undefined;
}

const HELD_BYTES = 32 * MB;

export const maxFileSize = (repo: Repo): number => numberSetting(repo, 'cairn.maxFileSize', 20 * MB);

export const sizeAndTime = (stat: BigIntStats): string => `${stat.size}@${stat.mtimeNs}`;

/** Reads what changed. */
export async function takeSnapshot(repo: Repo): Promise<Snapshot> {
  return snapshotOf(repo, await scanWorktree(repo));
}

export async function snapshotOf(repo: Repo, scan: Scan): Promise<Snapshot> {
  const [index, excludes] = [indexChanges(scan), readExcludes(repo)];
  const snapshot: Snapshot = { scan, raw: [], referenced: [], deleted: [], skipped: [], index, excludes };
  const entries = new Map<string, StatusEntry>();
  // A path that was removed from the index but is still there comes twice, and the untracked entry is the later one.
  for (const entry of scan.entries) {
    if (!isSavepointPath(entry.path) && !(entry.code === 'D.' && entries.has(entry.path)))
      entries.set(entry.path, entry);
  }
  enforceLimits([...entries.values()].map(({ path }) => ({ path, size: 0 })));

  const limit = maxFileSize(repo);
  const files = [...entries.values()].flatMap((entry) => {
    try {
      return classify(repo, entry, limit, snapshot) ?? [];
    } catch (error) {
      // A folder on the way has become a link that loops, or can be listed but not entered.
      if (hasCode(error, 'ELOOP')) snapshot.deleted.push(entry.path);
      else if (hasCode(error, 'EACCES', 'EPERM')) snapshot.skipped.push({ path: entry.path, reason: 'unreadable' });
      else throw error;
      return [];
    }
  });
  enforceLimits(files);
  let held = 0;
  for (const file of files) {
    try {
      const content = readRaw(repo, file.path);
      held += content.length;
      const id = objectId(repo, 'blob', content);
      snapshot.raw.push({ ...file, id, size: content.length, content: held <= HELD_BYTES ? content : undefined });
    } catch (error) {
      if (isMissing(error)) snapshot.deleted.push(file.path);
      else if (hasCode(error, 'EACCES', 'EPERM', 'EBUSY')) skip(repo, snapshot, file.path, 'unreadable');
      else throw error;
    }
  }
  snapshot.skipped.push(...scan.unreadableFolders.map((path) => ({ path, reason: 'unreadable' as const })));
  snapshot.skipped.push(...scan.agentFolders.map((path) => ({ path, reason: 'agent-folder' as const })));
  snapshot.skipped.push(...(await changedSubmodules(repo, scan)));
  return snapshot;
}

/** Files an entry under deleted, referenced or skipped, or returns it as a file to read. */
function classify(repo: Repo, entry: StatusEntry, limit: number, snapshot: Snapshot): Omit<RawFile, 'id'> | undefined {
  const { path, code, index, worktreeMode } = entry;
  // Where the working file is the same as the index's, Git has its content already.
  const staged = code[1] === '.' ? index : undefined;
  const gone = code !== '??' && worktreeMode === undefined;
  const submodule = snapshot.scan.submodules.find((candidate) => candidate.path === path);

  if (path.includes('\ufffd') && !lstatIfExists(join(repo.root, path))) skip(repo, snapshot, path, 'unsupported-name');
  else if (gone && !staged) snapshot.deleted.push(path);
  else if (submodule && worktreeMode === Mode.submodule) snapshot.referenced.push(submodule);
  else if (path.endsWith('/') || worktreeMode === Mode.submodule) {
    snapshot.skipped.push({ path: path.replace(/\/$/, ''), reason: 'nested-repository' });
  } else {
    const stat = lstatIfExists(join(repo.root, path));
    if (staged && (!stat || stat.size > limit)) snapshot.referenced.push({ path, ...staged });
    else if (!stat || stat.isDirectory()) snapshot.deleted.push(path);
    else if (!stat.isFile() && !stat.isSymbolicLink()) skip(repo, snapshot, path, 'special-file');
    else if (stat.size > limit) skip(repo, snapshot, path, 'too-large');
    else return { path, mode: worktreeMode ?? modeOf(repo, stat), size: Number(stat.size) };
  }
  return undefined;
}

function skip(repo: Repo, snapshot: Snapshot, path: string, reason: SkipReason): void {
  const stat = lstatIfExists(join(repo.root, path));
  snapshot.skipped.push({ path, reason, stamp: stat && sizeAndTime(stat) });
}

export function modeOf(repo: Repo, stat: BigIntStats): string {
  if (stat.isSymbolicLink()) return Mode.link;
  return stat.mode & 0o100n && booleanSetting(repo, 'core.fileMode', true) ? Mode.executable : Mode.file;
}

/** A file's bytes, or a link's target. No filter takes part: a clean filter would turn CRLF into LF. */
export function readRaw(repo: Pick<Repo, 'root'>, path: string): Buffer {
  const file = join(repo.root, path);
  return lstatIfExists(file)?.isSymbolicLink() ? readlinkSync(file, 'buffer') : readFileSync(file);
}

function indexChanges(scan: Scan): IndexChange[] {
  return scan.entries.flatMap(({ path, code, index, stages }): IndexChange[] => {
    if (stages) return stages.flatMap((entry, at) => (entry ? { path, stage: at + 1, entry } : []));
    if (code[1] === 'A') return [{ path, stage: 0, intentToAdd: true }];
    return code[0] === '.' || code === '??' ? [] : [{ path, stage: 0, entry: index }];
  });
}

async function changedSubmodules(repo: Repo, scan: Scan): Promise<Snapshot['skipped']> {
  const changed: Snapshot['skipped'] = [];
  for (const path of new Set(scan.submodules.map((submodule) => submodule.path))) {
    const root = join(repo.root, path);
    if (!lstatIfExists(join(root, '.git'))) continue;
    const moved = scan.entries.some((entry) => entry.path === path && entry.code[1] !== '.');
    const stamp = await uncommittedStamp(root);
    if (moved || stamp) changed.push({ path, reason: 'submodule', stamp });
  }
  return changed;
}

/** Changes with any edit to what is uncommitted in a submodule. Undefined when nothing is. */
async function uncommittedStamp(root: string): Promise<string | undefined> {
  const args = ['status', '--porcelain=v2', '-z', '--branch', '--no-renames', '--untracked-files=all'];
  const { head, entries } = parseStatus(await git({ root }, args));
  const files = [];
  for (const { path, worktreeMode } of entries) {
    const stat = lstatIfExists(join(root, path));
    const inner = worktreeMode === Mode.submodule ? await uncommittedStamp(join(root, path)) : undefined;
    files.push([path, inner ?? (stat && sizeAndTime(stat))]);
  }
  return files.length > 0 ? shortHash(JSON.stringify([head, files]), 16) : undefined;
}

/** The edits that turn HEAD's tree into the snapshot's. `stored` holds the ids of blobs that Git has already. */
export function treeEdits(repo: Repo, snapshot: Snapshot, stored: { has(id: string): boolean }): TreeEdit[] {
  // A skipped file is left out, since HEAD's version would pass for the one that was there.
  const absent = snapshot.skipped.filter(({ reason }) => reason !== 'submodule').map(({ path }) => path);
  return [
    ...['.savepoint', ...snapshot.deleted, ...absent].map((path) => ({ path })),
    ...snapshot.referenced,
    ...snapshot.raw.map(({ path, mode, id, content }) =>
      stored.has(id) ? { path, mode, id } : { path, mode, read: () => content ?? readAgain(repo, path, id) },
    ),
  ];
}

function readAgain(repo: Repo, path: string, id: string): Buffer {
  const content = lstatIfExists(join(repo.root, path)) && readRaw(repo, path);
  if (content && objectId(repo, 'blob', content) === id) return content;
  throw new CairnError('files-changing', `${path} changed while it was being saved.`, {
    hint: 'Wait for whatever is writing it, then try again.',
  });
}

export function snapshotDigest({ scan, raw, referenced, deleted, skipped, index, excludes }: Snapshot): string {
  const files = [...raw, ...referenced].map(({ path, mode, id }) => [path, mode, id]);
  return shortHash(JSON.stringify([scan.head, files, deleted, skipped, index]) + (excludes ?? ''), 32);
}
