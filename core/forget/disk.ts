import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { listFolder } from '../agents/files';
import { listWorktrees, type Repo } from '../git/repo';
import { lstatIfExists } from '../platform/files';
import { MB } from '../platform/text';
import type { Likeness } from './likeness';

/** The files of any worktree that have the text: Cairn's briefings, and the Savepoint, which is the user's file too. */
export async function findOnDisk(repo: Repo, isQuotedIn: Likeness, isRepeatedIn: Likeness) {
  const found = { briefings: [] as string[], leftOnDisk: [] as string[] };
  for (const root of await listWorktrees(repo)) {
    const folder = join(root, '.savepoint');
    // Not through a link, which could lead to anybody's files.
    if (!lstatIfExists(folder)?.isDirectory()) continue;
    const briefings = join(folder, 'briefings');
    for (const path of lstatIfExists(briefings)?.isDirectory() ? await listFolder(briefings) : [])
      if (/[\\/][\da-f]{8}\.md$/.test(path) && isQuotedIn(await textOf(path))) found.briefings.push(path);
    const savepoint = join(folder, 'SAVEPOINT.md');
    if (isRepeatedIn(await textOf(savepoint))) found.leftOnDisk.push(savepoint);
  }
  return found;
}

async function textOf(path: string): Promise<string> {
  const stats = lstatIfExists(path);
  return stats?.isFile() && stats.size < 16 * MB ? readFile(path, 'utf8') : '';
}
