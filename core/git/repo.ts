import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { CairnError, hasCode } from '../platform/errors';
import { isForeignPath } from '../platform/named-paths';
import { foldName, isWithin, pathInside, resolveLinks } from '../platform/paths';
import { git, GitError, splitRecords, type GitPlace } from './run';

/** One worktree of a repository, as it was when opened. Open it again for each operation. */
export interface Repo extends GitPlace {
  /** The folder that the user is in, which their paths are relative to. */
  cwd: string;
  /** This worktree's Git directory. */
  gitDir: string;
  /** The Git directory that all worktrees share. */
  commonDir: string;
  objectFormat: 'sha1' | 'sha256';
  config: Record<string, string>;
  /** An agent or a commit is waiting, so no cache may be built from the whole history. */
  isHook?: boolean;
  /** Hears of work that is done once, and can take seconds. */
  onProgress?: (done: number, total: number) => void;
}

export async function openRepo(folder: string): Promise<Repo> {
  const place = { root: resolve(folder) };
  try {
    const ask = () =>
      git(place, ['rev-parse', '--show-object-format', '--show-toplevel', '--absolute-git-dir', '--git-common-dir']);
    const guessed = plainRoot(place.root);
    const [asked, config] = await Promise.all([
      guessed === undefined ? ask() : undefined,
      git(place, ['config', '--list', '--show-scope', '--show-origin', '-z'], { allow: [128] }),
    ]);
    const facts = asked ?? confirm(guessed ?? '', config) ?? (await ask());
    const [format, root = '', gitDir = '', commonDir = ''] = facts.split('\n');
    const cwd = realpathSync.native(place.root);
    return {
      root: resolve(root),
      cwd,
      gitDir: resolve(gitDir),
      commonDir: resolve(cwd, commonDir),
      objectFormat: format === 'sha256' ? 'sha256' : 'sha1',
      config: parseConfig(config, resolve(root), resolve(cwd, commonDir)),
    };
  } catch (cause) {
    if (!(cause instanceof GitError && /not a git repository|must be run in a work tree/.test(cause.stderr)))
      throw cause;
    throw new CairnError('no-repository', `${place.root} is not in the working tree of a Git repository.`, {
      next: [{ action: 'git-init', lead: 'To make one there' }, { action: 'name-repository' }],
      cause,
    });
  }
}

/** The nearest folder that has a `.git`, if that is an ordinary Git directory and `folder` is not in it. */
function plainRoot(folder: string): string | undefined {
  for (let root = resolveLinks(folder); basename(root) !== '.git'; root = dirname(root)) {
    const found = existsSync(join(root, '.git'));
    if (found)
      return lstatSync(join(root, '.git')).isDirectory() && !existsSync(join(root, '.git', 'commondir'))
        ? root
        : undefined;
    if (root === dirname(root)) break;
  }
  return undefined;
}

/** What `rev-parse` would say, which spares starting it. Git lists a repository's settings only if it accepts that one. */
function confirm(root: string, config: string): string | undefined {
  const isAccepted =
    config.includes('local\0file:.git/config\0core.bare\nfalse\0') && existsSync(join(root, '.git', 'HEAD'));
  if (!isAccepted || /\0core\.(?:worktree\n|bare\n(?!false))/.test(config)) return undefined;
  const format = config.includes('\0extensions.objectformat\nsha256\0') ? 'sha256' : 'sha1';
  return [format, root, join(root, '.git'), join(root, '.git')].join('\n');
}

function parseConfig(output: string, root: string, commonDir: string): Record<string, string> {
  const config: Record<string, string> = {};
  const records = splitRecords(output);
  const isProjectFile = (origin: string) => {
    const file = resolve(root, origin.replace(/^file:/, ''));
    // A relative include starts from the shared Git directory, so it leads to the main worktree's copy.
    const worktrees = basename(commonDir) === '.git' ? [root, dirname(commonDir)] : [root];
    return worktrees.some((each) => isWithin(each, file)) && !isWithin(commonDir, file);
  };
  for (let index = 0; index < records.length; index += 3) {
    const [scope = '', origin = '', setting = ''] = records.slice(index, index + 3);
    const [key = '', ...value] = setting.split('\n');
    // Leave out our own overrides, which hide what the user set.
    if (scope === 'command' && key.startsWith('core.')) continue;
    // Teams include a tracked file in their Git settings. Whoever can commit to it must not steer Cairn.
    if (key.startsWith('cairn.') && origin.startsWith('file:') && isProjectFile(origin)) {
      // Where the home folder is itself a repository, the user's own settings lie inside it.
      if (/^(local|worktree)$/.test(scope) || !isWithin(root, homedir())) continue;
    }
    config[key] = value.length === 0 ? 'true' : value.join('\n');
  }
  return config;
}

/** Aims Git at an index that does not exist. Some commands read the real one for nothing, which can cost most of their time. */
export const withoutIndex = (repo: Repo): Record<string, string> => ({
  GIT_INDEX_FILE: join(repo.gitDir, 'cairn-no-index'),
});

/** A path as Git writes it: from the root, with forward slashes, and `''` for the root. Undefined outside the worktree. */
export function toRepoPath(repo: Repo, path: string): string | undefined {
  if (isForeignPath(path)) return undefined;
  const absolute = resolve(repo.cwd, path);
  // The worktree may be reached through a link, but a link inside it is a file like any other.
  const inside = pathInside(repo.root, absolute) ?? pathInside(repo.root, resolveLinks(absolute));
  return inside && spelledAsGit(repo, inside);
}

/** macOS may keep `é` as a letter and an accent, which Git there joins into one. It leaves these ranges as they are. */
const COMPOSED_BY_MACOS = /[^\u2000-\u2fff\uf900-\ufaff\u{2f800}-\u{2faff}]+/gu;

/** A name from the file system or the user, with its accents as Git reports them. */
export function spelledAsGit(repo: Repo, name: string, platform = process.platform): string {
  const composes = platform === 'darwin' && booleanSetting(repo, 'core.precomposeUnicode', false);
  return composes ? name.replace(COMPOSED_BY_MACOS, (run) => run.normalize()) : name;
}

/** Where names ignore case, an agent can edit `src/App.ts` as `SRC/app.ts`. */
export function spelledAsOnDisk(repo: Repo, path: string): string {
  if (!booleanSetting(repo, 'core.ignoreCase', false)) return path;
  const real = pathInside(repo.root, resolveLinks(join(repo.root, path)));
  return real !== undefined && foldName(real) === foldName(path) ? spelledAsGit(repo, real) : path;
}

/** The root of each of the repository's worktrees, this one included. A folder may be gone. */
export const listWorktrees = async (repo: Repo): Promise<string[]> => [
  ...new Set([repo.root, ...(await listCheckouts(repo)).map(({ root }) => root)]),
];

/** The same as Git lists them, each with its branch unless it is detached. */
export async function listCheckouts(repo: Repo): Promise<{ root: string; branch: string | undefined }[]> {
  const listing = await git(repo, ['worktree', 'list', '--porcelain']);
  const listed = listing.matchAll(/^worktree (.+)\n(?!bare$)(?:HEAD .*\nbranch refs\/heads\/(.+))?/gm);
  // Where the Git directory is kept apart, as a submodule's is, Git lists it in place of the main worktree.
  return Array.from(listed, ([, path = '', branch]) => ({ root: resolve(path), branch })).flatMap((each) =>
    each.root !== repo.commonDir ? each : repo.gitDir === repo.commonDir ? { ...each, root: repo.root } : [],
  );
}

/** Undefined for a folder outside Git. */
export async function repoAt(folder: string, open = openRepo): Promise<Repo | undefined> {
  try {
    return await open(folder);
  } catch (error) {
    if (hasCode(error, 'no-repository')) return undefined;
    throw error;
  }
}

const UNITS: Record<string, number> = { '': 1, k: 1024, m: 1024 ** 2, g: 1024 ** 3 };

export const textSetting = (repo: Repo, key: string): string | undefined => repo.config[key.toLowerCase()];

export function booleanSetting(repo: Repo, key: string, fallback: boolean): boolean {
  const value = textSetting(repo, key);
  if (value === undefined) return fallback;
  if (/^(false|no|off|0|)$/i.test(value)) return false;
  if (/^(true|yes|on|\d+)$/i.test(value)) return true;
  throw invalid(key, value, 'true or false');
}

/** A whole number, which may end in Git's `k`, `m` or `g`. */
export function numberSetting(repo: Repo, key: string, fallback: number): number {
  const value = textSetting(repo, key);
  if (value === undefined) return fallback;
  const [, digits, unit = ''] = /^(\d+)([kmg]?)$/.exec(value.trim().toLowerCase()) ?? [];
  if (digits === undefined) throw invalid(key, value, 'a whole number, such as 100 or 20m');
  return Number(digits) * (UNITS[unit] ?? 1);
}

function invalid(key: string, value: string, expected: string): CairnError {
  return new CairnError('invalid-setting', `The setting ${key} is "${value}", but must be ${expected}.`, {
    hint: `Change it with \`git config ${key} VALUE\`.`,
  });
}
