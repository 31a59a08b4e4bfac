import { lstatSync, readdirSync, readlinkSync, type Stats } from 'node:fs';
import { basename, dirname, join, posix, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { agentFolders } from '../../checkpoints/agent-folders';
import type { Snapshot } from '../../checkpoints/snapshot';
import { listWorktrees, type Repo } from '../../git/repo';
import { git, splitRecords } from '../../git/run';
import { hasCode, isMissing } from '../../platform/errors';
import { isWithin, pathInside, resolveLinks } from '../../platform/paths';

/** Something that a command may need and no Checkpoint holds. */
export type Extra =
  | { type: 'folder' }
  | { type: 'file'; source: string; modified: Date }
  /** `target` is a path in the copy, from its root, or else absolute. */
  | { type: 'link'; target: string };

const IGNORED = [
  'status',
  '--porcelain',
  '-z',
  '--no-renames',
  '--ignored=matching',
  '--untracked-files=all',
  '--ignore-submodules',
];

/** Whether an error says that a file of the user's has gone, or is closed to us. */
export const isOutOfReach = (error: unknown): boolean => isMissing(error) || hasCode(error, 'EACCES', 'EPERM', 'ELOOP');

/** Returns a function to await in a long loop that blocks. Now and then it lets a cancellation in. */
export function breather({ signal }: Repo): () => Promise<void> {
  let last = performance.now();
  return async () => {
    if (performance.now() - last < 50) return;
    await setImmediate();
    signal?.throwIfAborted();
    last = performance.now();
  };
}

/** The ignored files, submodules and what a snapshot skips, by path, each folder before its content. `own` is left out. */
export async function listExtras(repo: Repo, { scan, skipped }: Snapshot, own: string): Promise<Map<string, Extra>> {
  const [status, worktrees] = await Promise.all([git(repo, IGNORED), listWorktrees(repo)]);
  const ignored = splitRecords(status).flatMap((record) =>
    record.startsWith('!! ') ? record.slice(3).replace(/\/$/, '') : [],
  );
  const extras = new Map<string, Extra>();
  const [agentFolderOf, breathe, apart] = [agentFolders(repo), breather(repo), new Set([own, ...worktrees])];
  /** Where each folder that is copied lies in the copy. */
  const places = new Map([[repo.root, '']]);

  async function add(path: string, source: string): Promise<void> {
    await breathe();
    if (apart.has(source) || agentFolderOf(path) !== undefined) return;
    try {
      const stat = lstatSync(source);
      if (stat.isSymbolicLink()) await addLink(path, resolve(dirname(source), readlinkSync(source)));
      // A `.git` file leads to a Git directory of the user's.
      else if (stat.isFile() && basename(source) !== '.git')
        extras.set(path, { type: 'file', source, modified: stat.mtime });
      else if (stat.isDirectory()) {
        extras.set(path, { type: 'folder' });
        for (const name of readdirSync(source)) await add(`${path}/${name}`, join(source, name));
      }
    } catch (error) {
      if (!isOutOfReach(error)) throw error;
    }
  }

  async function addLink(path: string, named: string): Promise<void> {
    const real = resolveLinks(named);
    for (const [folder, place] of places) {
      const inside = pathInside(folder, named) ?? pathInside(folder, real);
      if (inside === undefined) continue;
      extras.set(path, { type: 'link', target: posix.join(place, inside) });
      return;
    }
    // The working tree could be reached through it.
    if (isWithin(real, repo.root)) return;
    if (isUsersData(lstatSync(real))) {
      places.set(real, path);
      await add(path, real);
    } else extras.set(path, { type: 'link', target: named });
  }

  const others = [...skipped, ...scan.submodules].map(({ path }) => path);
  for (const path of new Set([...ignored, ...others])) await add(path, join(repo.root, path));
  return extras;
}

/** A program, such as the interpreter of a virtual environment, finds its libraries by where it really is. */
const isUsersData = (stat: Stats): boolean =>
  stat.uid === (process.getuid?.() ?? stat.uid) && (stat.isDirectory() || (stat.isFile() && !(stat.mode & 0o111)));
