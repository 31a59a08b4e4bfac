import { existsSync, realpathSync } from 'node:fs';
import { repoAt, type Repo } from '../../core/git/repo';
import { CairnError } from '../../core/platform/errors';

/**
 * The repository that a call is about, of those that `folders` lie in: the only one, the one `wanted`, or else the one
 * that the server runs in. A caller cannot name any other, since the server may have rights that its sandbox lacks.
 */
export async function chooseRepo(folders: string[], wanted: string | undefined): Promise<Repo> {
  const opened = await Promise.all(folders.map((folder) => repoAt(folder)));
  const repos = new Map(opened.flatMap((repo) => (repo ? [[repo.root, repo] as const] : [])));
  const roots = [...repos.keys()];
  if (roots.length === 0) {
    throw new CairnError('no-repository', `No working tree of a Git repository was found at ${folders.join(' or ')}.`);
  }
  const implied = async () => (roots.length === 1 ? roots[0] : (await repoAt('.'))?.root);
  const root = wanted === undefined ? await implied() : existsSync(wanted) ? realpathSync.native(wanted) : wanted;
  const repo = root === undefined ? undefined : repos.get(root);
  // Results give paths from the root, and a caller cannot know where the server runs.
  if (repo) return { ...repo, cwd: repo.root };
  throw new CairnError(
    'ambiguous-repository',
    wanted === undefined ? 'Several repositories are open.' : `This server does not work in ${wanted}.`,
    { hint: `Call again with \`repo\` set to one of: ${roots.join(', ')}` },
  );
}
