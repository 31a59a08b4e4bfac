import {
  chmodSync,
  chownSync,
  cpSync,
  mkdirSync,
  readdirSync,
  rmdirSync,
  rmSync,
  unlinkSync,
  type BigIntStats,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { Mode } from '../../git/fast-import';
import { booleanSetting, type Repo } from '../../git/repo';
import { hasCode } from '../../platform/errors';
import { lstatIfExists, replaceFile, uniqueName, whenFree } from '../../platform/files';
import { foldName, isWithin } from '../../platform/paths';
import type { Touched } from '../model';
import { foldersAbove } from '../paths';
import type { Kept } from './model';
import type { SeenStep } from './steps';

/** Deletes, then moves the files written under `aside` into place. Returns those left alone because they just changed. */
export function swapFiles(repo: Repo, steps: SeenStep[], aside: string, exactly?: Touched): Kept[] {
  const saved = new Map(exactly?.files.map((path, at) => [path, exactly.permissions?.[at]]));
  const kept: Kept[] = [];
  const swap = (step: SeenStep) => {
    const { path, wanted, disk } = step;
    const target = join(repo.root, path);
    if (disk.type === 'folder') removeEmptyFolders(target);
    // Bytes written since the safety Checkpoint are in no Checkpoint.
    if (!isAsSeen(repo, step)) kept.push({ path, reason: 'changed' });
    else if (!wanted) whenFree(() => unlinkSync(target));
    else {
      mkdirSync(dirname(target), { recursive: true });
      move(join(aside, path), target, (file) => {
        if (wanted.mode === Mode.link) return;
        if (disk.type === 'file' && disk.stat.isFile()) inherit(repo, file, disk.stat, wanted.mode);
        const permissions = saved.get(path);
        if (typeof permissions === 'number') chmodSync(file, permissions);
      });
    }
  };
  const [deletions, writes] = [steps.filter(({ wanted }) => !wanted), steps.filter(({ wanted }) => wanted)];
  const [emptied, needed] = [foldersOf(deletions), foldersOf(writes)];
  const folded = new Set([...needed].map(foldName));
  deletions.forEach(swap);
  // Where names ignore case, a file written to `src` would land in `SRC` for as long as that is there.
  removeEmptied(
    repo,
    [...emptied].filter((folder) => !needed.has(folder) && folded.has(foldName(folder))),
  );
  writes.forEach(swap);
  removeEmptied(repo, [...emptied]);
  return kept;
}

const foldersOf = (steps: SeenStep[]) => new Set(steps.flatMap(({ path }) => foldersAbove(path)));

function removeEmptied(repo: Repo, folders: string[]): void {
  for (const folder of folders.sort().reverse()) {
    // Like Git, leave the folder that the user's shell is in.
    if (!isWithin(join(repo.root, folder), repo.cwd) && leadsThroughFolders(repo, `${folder}/`)) {
      removeIfEmpty(join(repo.root, folder));
    }
  }
}

function leadsThroughFolders(repo: Repo, path: string): boolean {
  return foldersAbove(path).every((folder) => lstatIfExists(join(repo.root, folder))?.isDirectory() ?? true);
}

function isAsSeen(repo: Repo, { path, disk }: SeenStep): boolean {
  if (!leadsThroughFolders(repo, path)) return false;
  const now = lstatIfExists(join(repo.root, path));
  if (disk.type !== 'file' || !now) return disk.type !== 'file' && !now;
  const seen = disk.stat;
  // Replacing one name of a file with several changes the others' ctime.
  const sameChange = seen.nlink > 1 || now.ctimeNs === seen.ctimeNs;
  return now.ino === seen.ino && now.size === seen.size && now.mtimeNs === seen.mtimeNs && sameChange;
}

/** Gives a new file the owner and permissions of the one that it replaces, but for the executable bit. */
function inherit(repo: Repo, file: string, previous: BigIntStats, mode: string): void {
  const created = lstatIfExists(file);
  try {
    if (created?.uid !== previous.uid || created.gid !== previous.gid)
      chownSync(file, Number(previous.uid), Number(previous.gid));
  } catch (error) {
    // Only root may give a file away. Anyone else's edit would also become theirs under Git.
    if (!hasCode(error, 'EPERM', 'EINVAL')) throw error;
  }
  const permissions = Number(previous.mode) & 0o7777;
  const executable = mode === Mode.executable;
  if (executable === Boolean(permissions & 0o100) || !booleanSetting(repo, 'core.fileMode', true))
    chmodSync(file, permissions);
  else chmodSync(file, executable ? permissions | ((permissions & 0o444) >> 2) | 0o100 : permissions & ~0o111);
}

function move(file: string, target: string, setPermissions: (file: string) => void): void {
  setPermissions(file);
  try {
    replaceFile(file, target);
  } catch (error) {
    if (!hasCode(error, 'EXDEV')) throw error;
    // A mount lies between them, and a rename is whole only within one.
    const beside = join(dirname(target), `.cairn-restore-${uniqueName()}`);
    try {
      cpSync(file, beside, { verbatimSymlinks: true });
      setPermissions(beside);
      replaceFile(beside, target);
    } finally {
      rmSync(beside, { force: true });
    }
  }
}

function removeEmptyFolders(folder: string): void {
  if (!lstatIfExists(folder)?.isDirectory()) return;
  for (const name of readdirSync(folder)) removeEmptyFolders(join(folder, name));
  removeIfEmpty(folder);
}

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch (error) {
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR', 'EBUSY', 'EACCES', 'EPERM')) throw error;
  }
}
