import { readdir, realpath, rm, rmdir, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { CairnError, hasCode } from '../platform/errors';
import { ifExists, writeAtomic, writeState } from '../platform/files';
import { destination, emptiesPath, readEmpties, readSettings } from './disk';
import { updateLauncher, type Installation } from './launcher';
import type { Empties, SetupPlan } from './model';

/** Carries out a plan, unless one of its files has changed since. The launcher outlives removal: Git's hooks use it too. */
export async function applySetup(plan: SetupPlan, installation: Installation): Promise<void> {
  for (const { path, before } of plan.files) {
    if ((await destination(path, plan)) === path && (await readSettings(path)) === before) continue;
    throw new CairnError('stale-plan', `${path} changed after the preview, so nothing was written.`, {
      hint: 'Run set-up again.',
    });
  }
  const empties = await readEmpties();
  if (plan.remove) return takeOut(plan, empties);

  await updateLauncher(installation, { agents: true });
  for (const { path } of plan.files) {
    empties[path] = plan.empties[path] ?? {};
    const folder = await emptyFolderAbove(path);
    if (folder !== undefined) empties[folder] = { folder: '' };
  }
  await saveEmpties(empties);
  for (const { path, after } of plan.files) await write(path, after ?? '', plan);
}

async function takeOut(plan: SetupPlan, empties: Record<string, Empties>): Promise<void> {
  const root = await realpath(plan.root);
  for (const { path, after } of plan.files) {
    empties[path] = {};
    if (after !== null) {
      await write(path, after, plan);
      continue;
    }
    await rm(path);
    let folder = dirname(path);
    while (folder !== root && !empties[folder] && (await removeIfEmpty(folder))) folder = dirname(folder);
  }
  await saveEmpties(empties);
}

async function write(path: string, text: string, { scope }: SetupPlan): Promise<void> {
  const mode = (await ifExists(stat(path)))?.mode;
  // Agents go on to keep credentials in some of the user's files.
  await writeAtomic(path, text, mode === undefined ? (scope === 'user' ? 0o600 : undefined) : mode & 0o7777);
}

/** The nearest folder that exists, if nothing is in it. */
async function emptyFolderAbove(path: string): Promise<string | undefined> {
  const names = await ifExists(readdir(dirname(path)));
  if (!names) return emptyFolderAbove(dirname(path));
  return names.length === 0 ? dirname(path) : undefined;
}

async function removeIfEmpty(folder: string): Promise<boolean> {
  try {
    await rmdir(folder);
    return true;
  } catch (error) {
    if (hasCode(error, 'ENOTEMPTY', 'EEXIST', 'EBUSY', 'EACCES', 'EPERM')) return false;
    throw error;
  }
}

async function saveEmpties(empties: Record<string, Empties>): Promise<void> {
  const entries = Object.entries(empties).filter(([, found]) => Object.keys(found).length > 0);
  await (entries.length > 0
    ? writeState(emptiesPath(), Object.fromEntries(entries))
    : rm(emptiesPath(), { force: true }));
}
