import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Repo } from '../git/repo';
import { ifExists } from '../platform/files';

/** The repository with each worktree's Git directory in turn. Good only for reaching the state that Cairn keeps there. */
export async function stateOfEachWorktree(repo: Repo): Promise<Repo[]> {
  const linked = join(repo.commonDir, 'worktrees');
  const names = (await ifExists(readdir(linked))) ?? [];
  return [repo.commonDir, ...names.map((name) => join(linked, name))].map((gitDir) => ({ ...repo, gitDir }));
}
