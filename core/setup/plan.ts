import { constants, existsSync } from 'node:fs';
import { access } from 'node:fs/promises';
import { homedir } from 'node:os';
import { agentName } from '../agents/session';
import type { Repo } from '../git/repo';
import { CairnError, toCairnError } from '../platform/errors';
import { lstatIfExists } from '../platform/files';
import { AGENTS, installedAgents, type SetupPlace } from './agents';
import { connection } from './connections';
import { destination, readEmpties, readSettings } from './disk';
import {
  SETUP_AGENTS,
  type SettingsEdit,
  type Part,
  type SetupAgent,
  type SetupOptions,
  type SetupPlan,
} from './model';
import { partsOf } from './parts';

/** Works out what connecting these agents, or disconnecting them, would change. It writes nothing. */
export async function planSetup(repo: Repo | undefined, options: SetupOptions = {}): Promise<SetupPlan> {
  const { scope = 'user', remove = false } = options;
  const root = scope === 'user' ? homedir() : repo?.root;
  if (root === undefined) {
    throw new CairnError('not-a-repository', 'Set-up for a repository needs a Git repository.', {
      hint: 'Run it inside one, or use --scope user.',
    });
  }
  const place = { scope, root };
  const agents = chooseAgents(options);
  const plan: SetupPlan = { agents, scope, remove, root, files: [], skipped: [], steps: [], empties: {} };
  const shared = remove ? await stillNeeded(agents, place) : [];
  const empties = await readEmpties();
  const files = new Map<string, SettingsEdit>();

  for (const part of agents.flatMap((agent) => partsOf(agent, place))) {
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
  plan.steps = remove ? [] : stepsLeft(plan);
  return plan;
}

function chooseAgents({ agents, remove }: SetupOptions): SetupAgent[] {
  const chosen = agents?.length ? agents : remove ? SETUP_AGENTS : installedAgents();
  if (chosen.length > 0) return SETUP_AGENTS.filter((agent) => chosen.includes(agent));
  throw new CairnError('no-agents', 'No coding agent seems to be installed.', {
    hint: `Name one with --agent: ${SETUP_AGENTS.join(', ')}.`,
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
async function stillNeeded(leaving: SetupAgent[], place: SetupPlace): Promise<string[]> {
  const parts: Part[] = [];
  for (const agent of SETUP_AGENTS) {
    if (!leaving.includes(agent) && (await connection(agent, place)).connected) parts.push(...partsOf(agent, place));
  }
  // A path that cannot be resolved is reported when its own part is planned.
  const paths = await Promise.allSettled(parts.map(({ path }) => destination(path, place)));
  return paths.flatMap((path) => (path.status === 'fulfilled' ? [path.value] : []));
}

function stepsLeft({ agents, scope, files }: SetupPlan): string[] {
  const steps = agents.flatMap((agent) =>
    [AGENTS[agent].steps[scope], AGENTS[agent].steps.any].flatMap((step) =>
      step ? [`${agentName(agent)}: ${step}`] : [],
    ),
  );
  if (files.length === 0) return steps;
  if (scope === 'repo') steps.push('Commit these files to share them. The hooks do nothing for people without Cairn.');
  return [...steps, 'Restart any agent that is running.'];
}
