import { readdirSync } from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { CHECKPOINT_REFS } from '../checkpoints/model';
import { listRefs, updateRefs } from '../git/refs';
import { listWorktrees, openRepo, repoAt, type Repo } from '../git/repo';
import { git } from '../git/run';
import { SCRATCH_REF } from '../git/scratch';
import { toCairnError } from '../platform/errors';
import { lstatIfExists, removeTree } from '../platform/files';
import { plural } from '../platform/text';
import { listPointIds } from '../points/events';
import { POINT_REFS, REMOTE_REFS } from '../points/refs';
import { SAVEPOINT_FOLDER } from '../savepoints/format/fields';
import { gitHookScripts, uninstallGitHooks } from '../setup/git-hooks';
import { readIntended } from '../setup/intended';
import type { Installation } from '../setup/launcher';
import { applySetup, changeOf, planSetup } from '../setup/plan';
import { isFailure, type SetupPlan } from '../setup/settings';
import { everyWorktree, homeEntries, HOME, scopeFolder } from '../state/store';

export interface UninstallPlan {
  /** A line for each thing that goes, and for each that stays although the user may expect it to go. */
  removed: string[];
  kept: string[];
  /** Some settings file cannot be changed. The hooks in it do nothing once the launcher is gone. */
  incomplete: boolean;
  setups: SetupPlan[];
  /** Worktrees whose Git hooks lose Cairn's lines. */
  hooked: string[];
  /** Files and folders to delete. */
  paths: string[];
  deleteHistory: boolean;
}

const OWN_REFS = [POINT_REFS, CHECKPOINT_REFS, 'refs/point-files/', 'refs/cairn-arriving/', SCRATCH_REF];

/** Works out what leaving would remove. Without the launcher no hook reaches Cairn, wherever its lines remain. */
export async function planUninstall(repo: Repo | undefined, { deleteHistory = false } = {}): Promise<UninstallPlan> {
  const plan: UninstallPlan = {
    removed: [],
    kept: [],
    incomplete: false,
    setups: [],
    hooked: [],
    paths: [],
    deleteHistory,
  };
  const opened = await Promise.all((repo ? await listWorktrees(repo) : []).map((root) => repoAt(root)));
  const worktrees = opened.filter((each) => each !== undefined);

  plan.setups.push(await planSetup(undefined, { remove: true }));
  // Where the repository is the home folder, its settings are the user's.
  for (const worktree of worktrees.filter(({ root }) => root !== plan.setups[0]?.root))
    plan.setups.push(await planSetup(worktree, { scope: 'repo', remove: true }));
  for (const { files, skipped } of plan.setups) {
    plan.removed.push(
      ...files.map((file) => (changeOf(file) === 'delete' ? file.path : `Cairn's entries in ${file.path}`)),
    );
    plan.kept.push(...skipped.filter(({ code }) => code !== 'foreign').map(({ path, reason }) => `${path}: ${reason}`));
    plan.incomplete ||= skipped.some(isFailure);
  }
  plan.kept.push(...new Set(plan.setups.flatMap(({ steps }) => steps)));
  await planGitHooks(plan, worktrees);

  const own = homeEntries();
  if (own.length > 0) plan.removed.push(`${scopeFolder(HOME, 'home')}, with the launcher that every hook starts`);
  plan.paths.push(...own);
  if (repo) await planHistory(plan, repo, worktrees);
  return plan;
}

async function planGitHooks(plan: UninstallPlan, worktrees: Repo[]): Promise<void> {
  const known = readIntended().gitHooks.filter((each) => each !== worktrees[0]?.commonDir && lstatIfExists(each));
  const others: Repo[] = [];
  for (const gitDir of known) {
    // A submodule's Git directory knows where its worktree is.
    const other = await openRepo(basename(gitDir) === '.git' ? dirname(gitDir) : gitDir).catch(toCairnError);
    if (!(other instanceof Error)) others.push(other);
    else plan.kept.push(`Cairn's lines in the Git hooks of ${gitDir}, which cannot be opened. They do nothing now.`);
  }
  const seen = new Set<string>();
  for (const repo of [...worktrees, ...others]) {
    const found = await gitHookScripts(repo);
    const scripts = found.scripts.filter((script) => !seen.has(script) && seen.add(script));
    if (found.shared && !worktrees.includes(repo)) {
      plan.kept.push(
        ...scripts.map((script) => `Cairn's lines in ${script}, which may be shared. They do nothing now.`),
      );
    } else if (scripts.length > 0) {
      plan.hooked.push(repo.root);
      plan.removed.push(...scripts.map((script) => `Cairn's lines in ${script}`));
    }
  }
}

const ownSettings = async (repo: Repo) => [
  ...new Set(
    (await git(repo, ['config', '--local', '--name-only', '--get-regexp', '^cairn\\.'], { allow: [1] })).match(/.+/g),
  ),
];

async function planHistory(plan: UninstallPlan, repo: Repo, worktrees: Repo[]): Promise<void> {
  const [refs, points, settings] = await Promise.all([
    listRefs(repo, ...OWN_REFS),
    listPointIds(repo),
    ownSettings(repo),
  ]);
  const checkpoints = [...refs.keys()].filter((ref) => ref.startsWith(CHECKPOINT_REFS)).length;
  const stored =
    refs.size > 0
      ? [`This repository's ${plural(points.length, 'Point')} and ${plural(checkpoints, 'Checkpoint')}`]
      : [];
  if (!plan.deleteHistory) return void plan.kept.push(...stored);

  const paths = everyWorktree(repo).map((owner) => scopeFolder(owner, 'worktree'));
  for (const worktree of worktrees) {
    const folder = join(worktree.root, SAVEPOINT_FOLDER);
    const found = lstatIfExists(folder);
    if (found && !found.isDirectory()) plan.kept.push(`${folder}, which is not a folder`);
    else if ((await git(worktree, ['ls-files', '--', SAVEPOINT_FOLDER])) === '') paths.push(folder);
    else {
      plan.kept.push(`${folder}, which Git tracks`);
      paths.push(join(folder, 'briefings'));
    }
  }
  const present = paths.filter((path) => lstatIfExists(path));
  plan.paths.push(...present);
  plan.removed.push(...stored, ...present, ...settings.map((key) => `The Git setting ${key}`));
  if ([...refs.keys()].some((ref) => ref.startsWith(REMOTE_REFS)))
    plan.kept.push('The Points on remotes, and in other clones');
  if (refs.size > 0)
    plan.kept.push("Git's unreachable objects, until it prunes them. `git gc --prune=now` does so at once.");
}

export async function applyUninstall(
  repo: Repo | undefined,
  plan: UninstallPlan,
  installation: Installation,
): Promise<void> {
  for (const setup of plan.setups) await applySetup(setup, installation);
  for (const root of plan.hooked) {
    const hooked = await repoAt(root);
    if (hooked) await uninstallGitHooks(hooked);
  }
  // First the launcher, so that no hook writes behind what is deleted next.
  for (const path of [...homeEntries(), ...plan.paths]) removeTree(path);
  const home = scopeFolder(HOME, 'home');
  if (lstatIfExists(home)?.isDirectory() && readdirSync(home).length === 0) await rmdir(home);
  if (!repo || !plan.deleteHistory) return;

  const refs = [...(await listRefs(repo, ...OWN_REFS)).keys()];
  if (refs.length > 0)
    await updateRefs(
      repo,
      refs.map((ref) => ({ ref, from: undefined, to: undefined })),
    );
  for (const key of await ownSettings(repo)) await git(repo, ['config', '--local', '--unset-all', key]);
}

/** The plan for a person, before or after it is carried out. */
export function describeUninstall({ removed, kept }: Pick<UninstallPlan, 'removed' | 'kept'>, done = false): string {
  const list = (title: string, items: string[]) => (items.length > 0 ? [[title, ...items].join('\n  ')] : []);
  return [
    ...(removed.length > 0 ? list(done ? 'Removed:' : 'To be removed:', removed) : ['There is nothing to remove.']),
    ...list('Kept:', kept),
  ].join('\n\n');
}
