import { join } from 'node:path';
import { isSafePath } from '../checkpoints/paths';
import { readRaw } from '../checkpoints/snapshot';
import { treeEntries } from '../git/diff';
import { readObjects } from '../git/objects';
import type { Repo } from '../git/repo';
import { lstatIfExists } from '../platform/files';
import { MB } from '../platform/text';

export const MAX_TEXT_BYTES = 20 * MB;

/** A fetched Point can name any path. */
export const isPlainPath = (path: string): boolean => isSafePath(path) && !/[\0\n]/.test(path);

/** The other files as they are beside the one in question. */
export interface Neighbours {
  exist(paths: string[]): Promise<boolean[]>;
  /** Undefined for one that is not there. */
  read(paths: string[]): Promise<(string | undefined)[]>;
}

export function onDisk(repo: Repo): Neighbours {
  const statOf = (path: string) => (isPlainPath(path) ? lstatIfExists(join(repo.root, path)) : undefined);
  const textOf = (path: string, stat = statOf(path)) =>
    stat?.isFile() ? (stat.size > MAX_TEXT_BYTES ? '' : readRaw(repo, path).toString()) : undefined;
  return {
    exist: (paths) => Promise.resolve(paths.map((path) => statOf(path)?.isFile() === true)),
    read: (paths) => Promise.resolve(paths.map((path) => textOf(path))),
  };
}

/** Each file is looked for and read once, however many ask for it. `known` has the texts that are at hand already. */
export function inTree(repo: Repo, tree: string, known = new Map<string, string | undefined>()): Neighbours {
  const present = new Map([...known].map(([path, text]) => [path, text !== undefined]));
  return {
    async exist(paths) {
      const missing = paths.filter((path) => isPlainPath(path) && !present.has(path));
      const entries = await treeEntries(repo, tree, missing);
      for (const path of missing) present.set(path, entries.has(path));
      return paths.map((path) => present.get(path) === true);
    },
    async read(paths) {
      const missing = paths.filter((path) => isPlainPath(path) && !known.has(path));
      const blobs = await readObjects(
        repo,
        missing.map((path) => `${tree}:${path}`),
        MAX_TEXT_BYTES,
      );
      for (const [at, path] of missing.entries())
        known.set(path, blobs[at]?.type === 'blob' ? (blobs[at].content?.toString() ?? '') : undefined);
      return paths.map((path) => known.get(path));
    },
  };
}
