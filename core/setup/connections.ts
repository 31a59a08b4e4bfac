import { homedir } from 'node:os';
import type { Repo } from '../git/repo';
import { toCairnError } from '../platform/errors';
import { readActivity, type Activity } from '../recording/activity';
import { workingLauncher } from './launcher';
import { missingHooks } from './parts';
import {
  AGENTS,
  destination,
  hooksPath,
  installedAgents,
  readSettings,
  SETUP_AGENTS,
  type Scope,
  type SetupAgent,
  type SetupPlace,
} from './settings';

export interface AgentStatus extends Activity {
  agent: SetupAgent;
  installed: boolean;
  connected: boolean;
  scopes: Scope[];
  /** Why it may not be recording, and what to do. */
  problem: string | null;
}

/** Whether an agent's settings in one place hold any of Cairn's hooks. */
export async function connection(
  agent: SetupAgent,
  place: SetupPlace,
): Promise<{ connected: boolean; problem?: string }> {
  const path = hooksPath(agent, place);
  const { hooks } = AGENTS[agent];
  try {
    const missing = missingHooks(await readSettings(await destination(path, place)), hooks);
    const connected = missing.length < Object.keys(hooks.events).length;
    if (!connected || missing.length === 0) return { connected };
    const command = `cairn setup --agent ${agent} --scope ${place.scope} --apply`;
    return { connected, problem: `${path} has no hook for ${missing.join(', ')}. \`${command}\` mends it.` };
  } catch (error) {
    return { connected: false, problem: `${path}: ${toCairnError(error).message}` };
  }
}

export async function agentStatuses(repo: Repo): Promise<AgentStatus[]> {
  const places: SetupPlace[] = [
    { scope: 'user', root: homedir() },
    { scope: 'repo', root: repo.root },
  ];
  const installed = installedAgents();
  const launcher = await workingLauncher();
  return Promise.all(
    SETUP_AGENTS.map(async (agent) => {
      const found = await Promise.all(places.map((place) => connection(agent, place)));
      const scopes = places.filter((_, index) => found[index]?.connected).map(({ scope }) => scope);
      const connected = scopes.length > 0;
      const problem =
        connected && !launcher?.agents
          ? `${launcher ? 'These hooks record nothing until you have run set-up yourself' : 'The launcher in ~/.cairn/bin leads nowhere'}. \`cairn setup --agent ${agent} --scope ${scopes[0]} --apply\` mends it.`
          : (found.find((place) => place.problem)?.problem ?? null);
      return {
        agent,
        installed: installed.includes(agent),
        connected,
        scopes,
        problem,
        ...(await activity(repo, agent)),
      };
    }),
  );
}

/** Copilot's hooks serve both its CLI and VS Code's chat. */
async function activity(repo: Repo, agent: SetupAgent): Promise<Activity> {
  const own = await readActivity(repo, agent);
  if (agent !== 'copilot') return own;
  const chat = await readActivity(repo, 'vscode');
  return {
    recordedAt: (chat.recordedAt ?? '') > (own.recordedAt ?? '') ? chat.recordedAt : own.recordedAt,
    failure: (chat.failure?.at ?? '') > (own.failure?.at ?? '') ? chat.failure : own.failure,
  };
}
