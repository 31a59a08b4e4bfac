import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Repo } from './repo';

export const TEMPORARY_PREFIX = 'cairn-scratch-';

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
