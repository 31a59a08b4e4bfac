import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ifExists, lstatIfExists } from '../platform/files';
import type { Repo } from './repo';

/** `fast-import` builds every commit on a branch. This one is dropped before Git would write it. */
export const SCRATCH_REF = 'refs/cairn-import';

const TEMPORARY_PREFIX = 'cairn-scratch-';

export async function withTemporaryFolder<T>(action: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), TEMPORARY_PREFIX));
  try {
    return await action(folder);
  } finally {
    // On Windows, a virus scanner may still have a new file open.
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/**
 * Gives `action` a view of the repository whose new objects go to a temporary folder and vanish afterwards.
 * A question about the files thus leaves nothing behind, and can be asked where `.git` is read-only.
 */
export function withScratchObjects<T>(repo: Repo, action: (scratch: Repo) => Promise<T>): Promise<T> {
  return withTemporaryFolder(async (folder) => {
    await Promise.all(['info', 'pack'].map((name) => mkdir(join(folder, name))));
    const objects = repo.env?.['GIT_OBJECT_DIRECTORY'] ?? join(repo.commonDir, 'objects');
    await writeFile(join(folder, 'info', 'alternates'), `${objects}\n`);
    return action({ ...repo, env: { ...repo.env, GIT_OBJECT_DIRECTORY: folder } });
  });
}

const DAY_MS = 24 * 60 * 60_000;

interface Leftover {
  folder: (repo: Repo) => string;
  recursive?: boolean;
  name: RegExp;
  /** For a name that others use too. */
  content?: RegExp;
}

/** Temporary packs and loose objects are not here: `git gc` removes those. */
const LEFTOVERS: Leftover[] = [
  { folder: (repo) => repo.gitDir, name: /^fast_import_crash_\d+$/, content: new RegExp(SCRATCH_REF) },
  // It would keep the pack from `git gc` for ever, with whatever in it has been pruned or forgotten.
  {
    folder: (repo) => join(repo.commonDir, 'objects', 'pack'),
    name: /\.keep$/,
    content: /^(fast-import|fetch-pack \d+ on \S+)\n?$/,
  },
  { folder: () => tmpdir(), name: new RegExp(`^${TEMPORARY_PREFIX}\\w{6}$`) },
];

/** Removes what killed commands left a day or more ago. None of it blocks anything, but it would pile up. */
export async function clearLeftovers(repo: Repo, ...more: Leftover[]): Promise<void> {
  for (const { folder, recursive = false, name, content } of [...LEFTOVERS, ...more]) {
    const names = (await ifExists(readdir(folder(repo), { recursive }))) ?? [];
    for (const path of names.filter((each) => name.test(each)).map((each) => join(folder(repo), each))) {
      const stat = lstatIfExists(path);
      if (!stat || Date.now() - Number(stat.mtimeMs) < DAY_MS) continue;
      if (process.getuid && Number(stat.uid) !== process.getuid()) continue;
      if (content && !content.test((await ifExists(readFile(path, 'latin1'))) ?? '')) continue;
      await rm(path, { recursive: true, force: true });
    }
  }
}
