import { PROFILES } from '../agents/profiles';
import type { Repo } from '../git/repo';
import { pathInside, resolveLinks } from '../platform/paths';
import { HOME, scopeFolder } from '../state/store';

/**
 * Gives the agent's own folder, or Cairn's, that a path of the worktree is in. Such a folder holds credentials and live
 * transcripts, so it is neither captured nor written to. A project that an agent keeps inside it is a project like any other.
 */
export function agentFolders(repo: Pick<Repo, 'root'>): (path: string) => string | undefined {
  const own = PROFILES.flatMap(({ setup, ownPaths }) => [setup?.userFolder() ?? [], ownPaths?.() ?? []].flat());
  const inside = [...own, scopeFolder(HOME, 'home')]
    .flatMap((path) => [path, resolveLinks(path)])
    .flatMap((path) => pathInside(repo.root, path) ?? []);
  // The repository is the folder itself, and has no name for it.
  if (inside.includes('')) return (path) => path.split('/')[0];
  return (path) => inside.find((folder) => path === folder || path.startsWith(`${folder}/`));
}
