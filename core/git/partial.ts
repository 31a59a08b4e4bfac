import { hasCode } from '../platform/errors';
import { diffTrees, treeEntries } from './diff';
import { importTree, Mode } from './fast-import';
import { objectSizes, treeOf } from './objects';
import { fetchById, type Connection } from './remotes';
import type { Repo } from './repo';
import { git, isPartialClone, promisorRemotes } from './run';
import type { Entry } from './status';

// A partial clone lacks objects that its remote has. In any other repository, nothing here starts Git.

type FileEntry = Entry & { path: string };

const blobIds = (entries: (Entry | undefined)[]): string[] =>
  entries.flatMap((entry) => (entry && entry.mode !== Mode.submodule ? entry.id : []));

async function lacking(repo: Repo, ids: string[]): Promise<string[]> {
  const present = await objectSizes(repo, ids);
  return [...new Set(ids)].filter((id) => !present.has(id));
}

/** Downloads those of these objects that are not here, in one go. What no remote has stays missing, for the caller to name. */
export async function fetchObjects(repo: Repo, ids: string[], connection: Connection = {}): Promise<void> {
  for (const remote of promisorRemotes(repo)) {
    const wanted = await lacking(repo, ids);
    if (wanted.length === 0) return;
    await fetchById(repo, remote, wanted, { signal: repo.signal, ...connection });
  }
}

/** The same for the files that a tree has at these paths. */
export async function fetchFilesOf(repo: Repo, tree: string, paths: string[]): Promise<void> {
  if (isPartialClone(repo)) await fetchObjects(repo, blobIds([...(await treeEntries(repo, tree, paths)).values()]));
}

/** The same for all that the refs below `prefix` lead to. */
export async function fetchWhole(repo: Repo, prefix: string, connection: Connection): Promise<void> {
  if (isPartialClone(repo)) await fetchObjects(repo, await promised(repo, `--glob=${prefix}*`), connection);
}

/** The same for versions that may never have been committed. The remote is not asked for those, since an id confirms a guess at a file. */
export async function fetchCommitted(repo: Repo, files: FileEntry[]): Promise<void> {
  const ids = isPartialClone(repo) ? await lacking(repo, blobIds(files)) : [];
  if (ids.length === 0) return;
  const wanted = new Set(ids);
  const paths = files.flatMap(({ id, path }) => (wanted.has(id) ? path : []));
  const committed = await promised(repo, '--all', paths).catch((error: unknown) => {
    // Without the trees of its history, the clone cannot tell.
    if (hasCode(error, 'not-downloaded')) return ids;
    throw error;
  });
  await fetchObjects(
    repo,
    committed.filter((id) => wanted.has(id)),
  );
}

/** What the history of `refs` lacks, at these paths or at any. */
async function promised(repo: Repo, refs: string, paths: string[] = []): Promise<string[]> {
  const args = ['rev-list', '--objects', '--missing=print', '--full-history', refs, '--stdin'];
  const output = await git(repo, args, { input: ['--', ...paths, ''].join('\n') });
  return output.match(/(?<=^\?)\w+$/gm) ?? [];
}

/** Two trees or commits for a diff of contents: these, less the files of which a version is not here. */
export async function comparable(repo: Repo, from: string, to: string): Promise<string[]> {
  const changes = isPartialClone(repo) ? await diffTrees(repo, from, to) : [];
  const absent = new Set(await lacking(repo, blobIds(changes.flatMap(({ before, after }) => [before, after]))));
  const unread = changes.filter(({ before, after }) => blobIds([before, after]).some((id) => absent.has(id)));
  if (unread.length === 0) return [from, to];
  const without = async (tree: string, side: 'before' | 'after') =>
    importTree(
      repo,
      await treeOf(repo, tree),
      unread.flatMap((change) => (change[side] ? { path: change.path } : [])),
    );
  return Promise.all([without(from, 'before'), without(to, 'after')]);
}
