import { toRepoPath, type Repo } from '../git/repo';
import { CairnError } from '../platform/errors';

/** The folders above a path, outermost first: `a` and `a/b` for `a/b/c`. */
export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** Tests whether a path is one of these, or lies in one. `''` is the root. */
export function within(paths: string[]): (path: string) => boolean {
  const set = new Set(paths);
  return (path) =>
    set.size > 0 && (set.has('') || set.has(path) || foldersAbove(path).some((folder) => set.has(folder)));
}

/** The user's paths as Git writes them. */
export function toRepoPaths(repo: Repo, paths: string[]): string[] {
  return paths.map((path) => {
    const relative = path === '' ? undefined : toRepoPath(repo, path);
    if (relative !== undefined) return relative;
    throw new CairnError('outside-repository', `"${path}" is not a path inside ${repo.root}.`);
  });
}

/** To Windows these are separators, streams, devices or other spellings of a name, and Git there refuses them too. */
const NO_NAME_ON_WINDOWS = /[<>:"|?*\\]|(?=[^\x7f-\x9f])\p{Cc}|[. ]$|^(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\.|$)/iu;

/** A tree from elsewhere could name a path that leaves the worktree, enters a Git directory or is no file here. */
export function isSafePath(path: string, platform = process.platform): boolean {
  const names = path.split('/');
  if (platform === 'win32' && names.some((name) => NO_NAME_ON_WINDOWS.test(name))) return false;
  // File systems of Windows and macOS take all of these for `.git`.
  const git = /^(\.git|git~1)[. ]*(:.*)?$/i;
  return names.every((name) => !/^\.{0,2}$/.test(name) && !git.test(name.replace(/\p{Cf}/gu, '')));
}
