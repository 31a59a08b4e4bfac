import { existsSync } from 'node:fs';
import { lstat, readdir, readFile, stat, symlink } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { textSetting, type Repo } from '../git/repo';
import { git } from '../git/run';
import { typed, type Action, type Advice } from '../platform/actions';
import { CairnError } from '../platform/errors';
import {
  ifExists,
  lstatIfExists,
  makeFolder,
  removeFile,
  removeTree,
  replaceFile,
  writeAtomic,
} from '../platform/files';
import { isWithin } from '../platform/paths';
import { hasSecondHome, isWindows, thisSystem } from '../platform/system';
import { readActivity, type Activity } from '../recording/activity';
import { intendGitHooks, readIntended } from './intended';
import { SH_LAUNCHER } from './invocations';
import { LEADS_NOWHERE, NOT_SET_UP, updateLauncher, workingLauncher, type Installation } from './launcher';

export interface GitHookStatus extends Activity, Advice {
  installed: boolean;
  folder: string;
  /** Why a commit makes no Point although the user may expect one. */
  problem: string | null;
}

interface HooksFolder {
  path: string;
  /** Other repositories or other people use it too. */
  shared: boolean;
  /** Husky regenerates the folder that Git runs, and runs the scripts beside it with `sh`. */
  husky: boolean;
}

export async function installGitHooks(
  repo: Repo,
  installation: Installation,
  { shared = false } = {},
): Promise<GitHookStatus> {
  const folder = await hooksFolder(repo);
  if (folder.shared && !shared && !(await isInstalled(folder))) {
    throw new CairnError('shared-hooks', `${whyShared(folder)} Nothing was changed.`, {
      hint: "Cairn's lines can go there all the same, and do nothing for someone without Cairn.",
      next: [{ action: 'install-hooks', shared: true }],
    });
  }
  await updateLauncher(installation, { commits: true });
  if (!folder.shared || shared) for (const hook of GIT_HOOKS) await install(folder, hook);
  await intendGitHooks(repo.commonDir, true);
  return gitHookStatus(repo);
}

/** Leaves the user's hooks as they were before. */
export async function uninstallGitHooks(repo: Repo): Promise<GitHookStatus> {
  for (const folder of new Set([(await hooksFolder(repo)).path, join(repo.commonDir, 'hooks')])) {
    for (const hook of GIT_HOOKS) {
      const path = join(folder, hook);
      const script = await readScript(path);
      if (script === undefined || !hasBlock(script)) continue;
      const [rest, moved] = [withoutBlock(script), join(folder + MOVED_SUFFIX, hook)];
      if (rest !== undefined) await writeScript(path, rest, (await stat(path)).mode);
      else if (lstatIfExists(moved)) replaceFile(moved, path);
      else removeFile(path);
    }
    // All that is left there then are links to the hooks folder.
    const aside = folder + MOVED_SUFFIX;
    if (!GIT_HOOKS.some((hook) => lstatIfExists(join(aside, hook)))) removeTree(aside);
  }
  await intendGitHooks(repo.commonDir, false);
  return gitHookStatus(repo);
}

/** The scripts that hold Cairn's lines, whether or not Git runs them. `shared` is true if others may use them too. */
export async function gitHookScripts(repo: Repo): Promise<{ scripts: string[]; shared: boolean }> {
  const { path, shared } = await hooksFolder(repo);
  const scripts = [];
  for (const folder of new Set([path, join(repo.commonDir, 'hooks')]))
    for (const hook of GIT_HOOKS)
      if (hasBlock((await readScript(join(folder, hook))) ?? '')) scripts.push(join(folder, hook));
  return { scripts, shared };
}

export async function gitHookStatus(repo: Repo, system = thisSystem()): Promise<GitHookStatus> {
  const folder = await hooksFolder(repo);
  const [installed, activity] = [await isInstalled(folder), readActivity(repo, 'git')];
  let problem = null;
  if (!installed && folder.shared) problem = whyShared(folder);
  else if (!installed && (activity.recordedAt || readIntended().gitHooks.includes(repo.commonDir)))
    problem = 'It was removed or replaced.';
  else if (installed && !workingLauncher()) problem = LEADS_NOWHERE;
  else if (installed && !workingLauncher()?.commits) problem = NOT_SET_UP;
  else if (installed && hasSecondHome(system) && !(await readScript(join(folder.path, 'post-commit')))?.includes(FIND))
    problem = 'It looks for Cairn on your home drive.';
  const next: Action[] = [{ action: 'install-hooks', shared: folder.shared && !installed }];
  return { installed, folder: folder.path, problem, ...(problem !== null && { next }), ...activity };
}

async function hooksFolder(repo: Repo): Promise<HooksFolder> {
  const own = join(repo.commonDir, 'hooks');
  const configured = textSetting(repo, 'core.hooksPath');
  const expanded = configured?.startsWith('~')
    ? await git(repo, ['config', '--file', '-', '--type=path', '--default', configured, 'cairn.path'])
    : configured;
  const path = expanded === undefined ? own : resolve(repo.root, expanded);
  const husky = basename(path) === '_' && existsSync(join(path, 'h'));
  const shared = !isWithin(repo.commonDir, path) || lstatIfExists(path)?.isSymbolicLink() === true;
  return { path: husky ? dirname(path) : path, shared, husky };
}

const whyShared = ({ path, husky }: HooksFolder) =>
  `${husky ? 'Husky' : 'Git'} runs the hooks in ${path}, which may be tracked or shared with other repositories.`;

async function isInstalled(folder: HooksFolder): Promise<boolean> {
  for (const hook of GIT_HOOKS) {
    const path = join(folder.path, hook);
    if (!hasBlock((await readScript(path)) ?? '') || !(await runs(folder, path))) return false;
  }
  return true;
}

const runs = async (folder: HooksFolder, path: string) =>
  folder.husky || isWindows(thisSystem()) || ((await stat(path)).mode & 0o111) !== 0;

async function install(folder: HooksFolder, hook: GitHook): Promise<void> {
  const path = join(folder.path, hook);
  const [entry, script] = await Promise.all([ifExists(lstat(path)), readScript(path)]);
  const moved = join(folder.path + MOVED_SUFFIX, hook);
  if (script !== undefined && hasBlock(script) && entry) {
    await writeScript(
      path,
      script.includes(MOVED_SUFFIX) ? chainingScript(hook) : withBlock(script, hook),
      entry.mode | 0o100,
    );
  } else if (!entry || (entry.isFile() && isShellScript(script ?? '') && (await runs(folder, path)))) {
    await writeScript(path, withBlock(script, hook), entry?.mode ?? 0o755);
  } else {
    // Another language, a link, or a hook that is switched off.
    await moveAside(folder.path, hook, moved);
    await writeScript(path, chainingScript(hook), 0o755);
  }
}

async function moveAside(folder: string, hook: GitHook, moved: string): Promise<void> {
  if (lstatIfExists(moved)) {
    throw new CairnError('hook-exists', `Both ${join(folder, hook)} and an earlier ${moved} exist.`, {
      hint: 'Delete the one that you no longer use, then install again.',
    });
  }
  makeFolder(dirname(moved));
  // The hook may load files that lie beside it.
  for (const name of isWindows(thisSystem()) ? [] : await readdir(folder)) {
    const link = join(dirname(moved), name);
    if (GIT_HOOKS.some((ours) => ours === name) || name.endsWith('.sample') || lstatIfExists(link)) continue;
    await symlink(relative(dirname(moved), join(folder, name)), link);
  }
  replaceFile(join(folder, hook), moved);
}

// As Latin-1, every byte of the user's script comes back as it was.
const readScript = (path: string) => ifExists(readFile(path, 'latin1'));

const writeScript = (path: string, script: string, mode: number) =>
  writeAtomic(path, Buffer.from(script, 'latin1'), mode & 0o7777);

export const GIT_HOOKS = ['post-commit', 'post-rewrite'] as const;

export type GitHook = (typeof GIT_HOOKS)[number];

/** Beside the hooks folder, so that a hook moved here keeps its name and its relative paths. */
const MOVED_SUFFIX = '.before-cairn';

const BEGIN = `# Cairn: begin. ${typed({ action: 'uninstall-hooks' })} takes these lines out.`;
const END = '# Cairn: end.';
const BLOCK = /^# Cairn: begin\.[^]*?^# Cairn: end\.\r?\n?/m;
const SHEBANG = '#!/bin/sh\n';

/** Git for Windows may take a home drive for `$HOME`, while the launcher is in the user's profile. */
const FIND = [
  `cairn_launcher="\${HOME-}/${SH_LAUNCHER}"`,
  `[ -x "$cairn_launcher" ] || cairn_launcher="\${USERPROFILE-}/${SH_LAUNCHER}"`,
].join('\n');

const call = (hook: GitHook) => `[ ! -x "$cairn_launcher" ] || "$cairn_launcher" hooks run ${hook} >/dev/null 2>&1`;

// Only shell built-ins: a commit from a GUI may come with a minimal PATH.
const BODIES: Record<GitHook, string[]> = {
  'post-commit': [`${call('post-commit')} </dev/null || :`],
  'post-rewrite': [
    "cairn_input=''",
    'while IFS= read -r cairn_line; do cairn_input="${cairn_input:+$cairn_input',
    '}$cairn_line"; done',
    `${call('post-rewrite')} <<CAIRN || :`,
    '$cairn_input',
    'CAIRN',
    '# What follows reads the same input.',
    'exec <<CAIRN',
    '$cairn_input',
    'CAIRN',
  ],
};

const block = (hook: GitHook, further: string[] = []) => [BEGIN, FIND, ...BODIES[hook], ...further, END, ''].join('\n');

const hasBlock = (script: string): boolean => BLOCK.test(script);

/** Git runs a file without a `#!` line with `sh`. */
const isShellScript = (script: string): boolean =>
  !script.includes('\0') && (!script.startsWith('#!') || /^#!\S*(\/env +|\/)(ba|da|k|z)?sh\b[^\r\n]*\n/.test(script));

/** Our lines go first, since the user's may end in `exit` or `exec`. Their script keeps its name, place and input. */
function withBlock(script: string | undefined, hook: GitHook): string {
  const text = script?.replace(BLOCK, '') ?? SHEBANG;
  const at = text.startsWith('#!') ? text.indexOf('\n') + 1 : 0;
  return text.slice(0, at) + block(hook) + text.slice(at);
}

/** A script that runs our lines, then the hook that was moved aside. */
function chainingScript(hook: GitHook): string {
  return SHEBANG + block(hook, [`moved="\${0%/*}${MOVED_SUFFIX}/${hook}"`, '[ ! -x "$moved" ] || exec "$moved" "$@"']);
}

/** Undefined when nothing of the user's is left. */
function withoutBlock(script: string): string | undefined {
  const rest = script.replace(BLOCK, '');
  return rest === SHEBANG ? undefined : rest;
}
