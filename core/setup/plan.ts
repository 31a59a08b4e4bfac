import { structuredPatch } from 'diff';
import { constants, existsSync } from 'node:fs';
import { access, readdir, realpath, rmdir, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { SetupPlace } from '../agents/profile';
import { agentName } from '../agents/profiles';
import type { Repo } from '../git/repo';
import { CairnError, hasCode, toCairnError } from '../platform/errors';
import { ifExists, lstatIfExists, removeFile, writeAtomic } from '../platform/files';
import { pathInside } from '../platform/paths';
import { redact } from '../redaction/redact';
import { HOME, stateFile } from '../state/store';
import { connection, pluginSince } from './connections';
import { intendAgents } from './intended';
import { updateLauncher, type Installation } from './launcher';
import { partsOf } from './parts';
import {
  CONNECTABLE,
  destination,
  isInstalled,
  readEmpties,
  readSettings,
  SETUP_AGENTS,
  type Connectable,
  type Empties,
  type Part,
  type SettingsEdit,
  type SetupOptions,
  type SetupPlan,
} from './settings';

/** Works out what connecting these agents, or disconnecting them, would change. It writes nothing. */
export async function planSetup(repo: Repo | undefined, options: SetupOptions = {}): Promise<SetupPlan> {
  const { scope = 'user', remove = false } = options;
  const root = scope === 'user' ? homedir() : repo?.root;
  if (root === undefined) {
    throw new CairnError('not-a-repository', 'Set-up for a repository needs a Git repository.', {
      hint: 'Run it inside one.',
      next: [{ action: 'user-scope' }],
    });
  }
  const place = { scope, root };
  const chosen = chooseAgents(options);
  const agents = chosen.map(({ name }) => name);
  const plan: SetupPlan = { agents, scope, remove, root, files: [], skipped: [], steps: [], empties: {} };
  const shared = remove ? await stillNeeded(chosen, place) : [];
  const empties = readEmpties();
  const files = new Map<string, SettingsEdit>();

  for (const part of chosen.flatMap(({ setup }) => partsOf(setup, place))) {
    try {
      const path = await destination(part.path, place);
      if (shared.includes(path)) continue;
      const before = files.get(path)?.before ?? (files.has(path) ? null : await readSettings(path));
      const text = files.has(path) ? (files.get(path)?.after ?? null) : before;
      // A file that an earlier part of this plan creates has nothing of the user's in it.
      const found = { ...(before !== null && (plan.empties[path] ?? empties[path])) };
      const after = remove ? takeOut(part, text, found) : putIn(part, text, found);
      if (after === text) continue;
      if (before !== null) await checkWritable(path);
      files.set(path, { path, before, after });
      plan.empties[path] = found;
    } catch (error) {
      const { code, message } = toCairnError(error);
      if (!plan.skipped.some(({ path, reason }) => path === part.path && reason === message)) {
        plan.skipped.push({ path: part.path, code, reason: message });
      }
    }
  }
  plan.files = [...files.values()];
  plan.steps = remove ? await pluginsLeft(chosen, repo) : stepsLeft(chosen, plan);
  return plan;
}

function chooseAgents({ agents, remove }: SetupOptions): Connectable[] {
  const chosen = CONNECTABLE.filter((each) =>
    agents?.length ? agents.includes(each.name) : remove || isInstalled(each),
  );
  if (chosen.length > 0) return chosen;
  throw new CairnError('no-agents', 'No coding agent seems to be installed.', {
    next: [{ action: 'name-agent', agents: SETUP_AGENTS }],
  });
}

function putIn(part: Part, text: string | null, empties: Record<string, string>): string {
  const rival = text === null ? part.rivals?.find((path) => existsSync(path)) : undefined;
  if (rival) throw new CairnError('foreign', `${rival} already provides that command.`);
  return part.add(text, empties);
}

function takeOut(part: Part, text: string | null, empties: Record<string, string>): string | null {
  const after = text === null ? null : part.remove(text, empties);
  if (after !== null || text === null || !lstatIfExists(part.path)?.isSymbolicLink()) return after;
  // The link is the user's, and must not be left dangling.
  if (part.path.endsWith('.json')) return '{}\n';
  if (part.path.endsWith('config.toml')) return '';
  throw new CairnError('edited', 'It was replaced by a link. Delete it if you no longer want it.');
}

/** Replacing a file needs no permission on the file itself, so its owner's wish is checked here. */
async function checkWritable(path: string): Promise<void> {
  await access(path, constants.W_OK).catch((cause: unknown) => {
    throw new CairnError('read-only', 'It is read-only.', { cause });
  });
}

/** The files of the agents that stay connected. */
async function stillNeeded(leaving: Connectable[], place: SetupPlace): Promise<string[]> {
  const parts: Part[] = [];
  for (const agent of CONNECTABLE) {
    if (!leaving.includes(agent) && (await connection(agent, place)).connected)
      parts.push(...partsOf(agent.setup, place));
  }
  // A path that cannot be resolved is reported when its own part is planned.
  const paths = await Promise.allSettled(parts.map(({ path }) => destination(path, place)));
  return paths.flatMap((path) => (path.status === 'fulfilled' ? [path.value] : []));
}

async function pluginsLeft(agents: Connectable[], repo: Repo | undefined): Promise<string[]> {
  const steps: string[] = [];
  for (const agent of agents) {
    const { installable } = agent.setup;
    if (installable && (await pluginSince(agent, repo?.root)) !== undefined)
      steps.push(`${agent.label}: Cairn's plugin records until you run \`${installable.removal}\`, or remove Cairn.`);
  }
  return steps;
}

function stepsLeft(agents: Connectable[], { scope, files }: SetupPlan): string[] {
  const steps = agents.flatMap(({ label, setup }) =>
    [setup.steps?.[scope], setup.steps?.any].flatMap((step) => (step ? [`${label}: ${step}`] : [])),
  );
  if (files.length === 0) return steps;
  if (scope === 'repo') steps.push('Commit these files to share them. The hooks do nothing for people without Cairn.');
  return [...steps, 'Restart any agent that is running.'];
}

/** Carries out a plan, unless one of its files has changed since. The launcher outlives removal: Git's hooks use it too. */
export async function applySetup(plan: SetupPlan, installation: Installation): Promise<void> {
  for (const { path, before } of plan.files) {
    if ((await destination(path, plan)) === path && (await readSettings(path)) === before) continue;
    throw new CairnError('stale-plan', `${path} changed after the preview, so nothing was written.`, {
      next: [{ action: 'preview-again' }],
    });
  }
  const empties = readEmpties();
  if (plan.scope === 'user') await intendAgents(plan.agents, !plan.remove);
  if (plan.remove) return applyRemoval(plan, empties);

  await updateLauncher(installation, { agents: true });
  for (const { path } of plan.files) {
    empties[path] = plan.empties[path] ?? {};
    const folder = await emptyFolderAbove(path);
    if (folder !== undefined) empties[folder] = { folder: '' };
  }
  await saveEmpties(empties);
  for (const { path, after } of plan.files) await write(path, after ?? '', plan);
}

async function applyRemoval(plan: SetupPlan, empties: Record<string, Empties>): Promise<void> {
  const root = await realpath(plan.root);
  for (const { path, after } of plan.files) {
    empties[path] = {};
    if (after !== null) {
      await write(path, after, plan);
      continue;
    }
    removeFile(path);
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
  await stateFile(HOME, 'empties').write(entries.length > 0 ? Object.fromEntries(entries) : undefined);
}

export const changeOf = ({ before, after }: SettingsEdit): 'create' | 'change' | 'delete' =>
  before === null ? 'create' : after === null ? 'delete' : 'change';

/** A file's change as the hunks of a unified diff. Settings hold keys, and the reader may be an agent, so it is redacted. */
export function diffOf({ before, after }: SettingsEdit): string {
  const { hunks } = structuredPatch('', '', before ?? '', after ?? '', '', '', { context: 2 });
  const lines = hunks.flatMap((hunk) => [`@@ line ${hunk.newStart}`, ...hunk.lines.filter((line) => line[0] !== '\\')]);
  return redact(lines.join('\n').replaceAll('\r', '')).text;
}

export function shortPath({ root, scope }: SetupPlan, path: string): string {
  const inside = pathInside(root, path);
  if (inside === undefined) return path;
  return join(scope === 'user' ? '~' : '', inside);
}

/** A skill or command that comes or goes whole is only named. */
const showsDiff = (file: SettingsEdit) => changeOf(file) === 'change' || /(\.json|config\.toml)$/.test(file.path);

/**
 * The plan for a person. A `preview` has the diff of each settings file, and a `question` only of those that the user
 * has already. Once it is `applied`, it has none.
 */
export function describeSetup(plan: SetupPlan, stage: 'preview' | 'question' | 'applied' = 'preview'): string {
  const applied = stage === 'applied';
  const names = new Intl.ListFormat('en').format(plan.agents.map(agentName));
  const where = plan.scope === 'user' ? 'for this user' : 'in this repository';
  const heading = `${plan.remove ? 'Disconnecting' : 'Connecting'} ${names} ${where}`;
  const files = plan.files.map((file) => {
    const line = `${changeOf(file)}${applied ? 'd' : ''} ${shortPath(plan, file.path)}`;
    const isShown = stage === 'preview' ? showsDiff(file) : !applied && changeOf(file) === 'change';
    return !isShown ? line : `${line}\n${diffOf(file).replace(/^/gm, '    ')}`;
  });
  const list = (title: string, items: string[]) => (items.length > 0 ? [[title, ...items].join('\n  ')] : []);
  return [
    files.length > 0 ? `${heading}:\n\n${files.join('\n')}` : `${heading}: nothing to change.`,
    ...list(
      'Left alone:',
      plan.skipped.map(({ path, reason }) => `${shortPath(plan, path)}: ${reason}`),
    ),
    ...list('Left to you:', stage === 'question' ? [] : plan.steps),
  ].join('\n\n');
}
