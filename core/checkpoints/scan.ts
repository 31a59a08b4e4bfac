import { emptyTree, readObjects } from '../git/objects';
import type { Repo } from '../git/repo';
import { runGit } from '../git/run';
import { parseStatus, type Status } from '../git/status';
import { CairnError } from '../platform/errors';
import { agentFolders } from './agent-folders';
import { revealHiddenFiles, withPrivateIndex, type IndexFacts } from './private-index';

/** How the working tree and the index differ from HEAD. Every snapshot starts from one. */
export interface Scan extends Status {
  /** HEAD's tree. Before the first commit, the empty one. */
  headTree: string;
  /** Changed paths that the user's own `git status` hides, as assume-unchanged or skip-worktree. */
  hidden: string[];
  /** Paths marked skip-worktree, as a sparse checkout marks those that it leaves out. */
  sparse: string[];
  unreadableFolders: string[];
  /** Agents' own folders in which something differs. `entries` leaves them out. */
  agentFolders: string[];
  submodules: IndexFacts['submodules'];
}

const STATUS = [
  'status',
  '--porcelain=v2',
  '-z',
  '--branch',
  '--no-ahead-behind',
  '--no-renames',
  '--untracked-files=all',
  // Looking inside a submodule from here would refresh its index.
  '--ignore-submodules=dirty',
];

const STATUS_CONFIG = {
  'core.untrackedCache': 'true',
  // Git uses the untracked cache with `--untracked-files=all` only if this agrees.
  'status.showUntrackedFiles': 'all',
  // Each of these would let an edit pass unseen.
  'core.checkStat': 'default',
  'core.ignoreStat': 'false',
};

export const isSavepointPath = (path: string): boolean => /(^|\/)\.savepoint\//.test(path);

export async function scanWorktree(repo: Repo): Promise<Scan> {
  for (let attempt = 0; attempt < 10; attempt++) {
    const scan = await scanOnce(repo);
    // Git reads HEAD twice, once to name it and once to compare with it, and a commit may come between.
    const [head, tree] = await readObjects(repo, ['HEAD', ...(scan.head ? [`${scan.head}^{tree}`] : [])], 0);
    if (scan.head === head?.id && (tree || !head)) return { ...scan, headTree: tree?.id ?? emptyTree(repo) };
  }
  throw new CairnError('head-moving', 'HEAD keeps changing.', { hint: 'Wait for Git to finish, then try again.' });
}

function scanOnce(repo: Repo): Promise<Omit<Scan, 'headTree'>> {
  return withPrivateIndex(repo, async (index) => {
    await revealHiddenFiles(repo, index);
    const scanning = runGit(repo, STATUS, {
      env: { ...index.env, GIT_OPTIONAL_LOCKS: '1' },
      config: STATUS_CONFIG,
    });
    // What follows a scan needs these, and the command line has put off loading them.
    const [{ stdout, stderr }] = await Promise.all([scanning, import('node:crypto'), import('node:fs/promises')]);
    const unreadableFolders = [...stderr.matchAll(/could not open directory '([^]*?)\/?': /g)].map(
      ([, path = '']) => path,
    );
    // Git would cache such a folder as empty, and not warn again.
    if (unreadableFolders.length === 0) await index.keep();

    const status = parseStatus(stdout.toString());
    const sparse = new Set(index.skipWorktree);
    const flagged = new Set([...index.assumeUnchanged, ...sparse]);
    const agentFolderOf = agentFolders(repo);
    const entries = status.entries.flatMap((entry) => {
      if (agentFolderOf(entry.path) !== undefined) return [];
      if (!(entry.code[1] === 'D' && sparse.has(entry.path))) return entry;
      // An absent skip-worktree file is not a deletion.
      return entry.code[0] === '.' ? [] : { ...entry, code: `${entry.code[0] ?? '.'}.` };
    });
    const hidden = entries.filter(({ path, code }) => code[1] !== '.' && flagged.has(path)).map(({ path }) => path);
    return {
      ...status,
      entries,
      hidden,
      sparse: index.skipWorktree,
      unreadableFolders,
      agentFolders: [...new Set(status.entries.flatMap(({ path }) => agentFolderOf(path) ?? []))],
      submodules: index.submodules,
    };
  });
}
