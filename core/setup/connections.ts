import { homedir } from 'node:os';
import type { SetupPlace } from '../agents/profile';
import { connectedWith } from '../agents/profiles';
import type { Agent } from '../agents/session';
import type { Repo } from '../git/repo';
import type { Advice } from '../platform/actions';
import { toCairnError } from '../platform/errors';
import { readActivity, type Activity } from '../recording/activity';
import { valueAt } from './json-edit';
import { LEADS_NOWHERE, NOT_SET_UP, workingLauncher } from './launcher';
import { hooksPartOf } from './parts';
import { CONNECTABLE, destination, isInstalled, readSettings, type Connectable, type Scope } from './settings';

export interface AgentStatus extends Activity, Advice {
  agent: Agent;
  installed: boolean;
  connected: boolean;
  /** Where set-up's hooks are. */
  scopes: Scope[];
  /** Cairn's plugin is on, which connects it too. */
  plugin: boolean;
  /** What it cannot give. */
  lacks: string[];
  /** Why it may not be recording. */
  problem: string | null;
}

/** Whether an agent's settings in one place hold any of Cairn's hooks. */
export async function connection(
  { name: agent, setup }: Connectable,
  place: SetupPlace,
  hasPlugin = false,
): Promise<{ connected: boolean; problem?: string } & Advice> {
  const hooks = hooksPartOf(setup, place);
  const { path } = hooks;
  try {
    const text = await readSettings(await destination(path, place));
    const { connected, missing, broken } = hooks.inspect(text);
    const { offSwitch } = setup.hooks;
    if ((connected || hasPlugin) && offSwitch !== undefined && valueAt(text, [offSwitch]) === true)
      return { connected, problem: `${path} turns every hook off.`, hint: `Take "${offSwitch}" out of it.` };
    if (!connected || (missing.length === 0 && !broken)) return { connected };
    const problem = broken
      ? `The hooks in ${path} may not find Cairn on this system.`
      : `${path} has no hook for ${missing.join(', ')}.`;
    return { connected, problem, next: [{ action: 'connect', agent, scope: place.scope }] };
  } catch (error) {
    return { connected: false, problem: `${path}: ${toCairnError(error).message}` };
  }
}

/** When Cairn's plugin was installed in an agent, if it is on. Files that cannot be read turn nothing on. */
export const pluginSince = async ({ setup }: Connectable, root?: string): Promise<number | undefined> =>
  setup.installable?.enabledSince(root).catch(() => undefined);

export async function agentStatuses(repo: Repo): Promise<AgentStatus[]> {
  const places: SetupPlace[] = [
    { scope: 'user', root: homedir() },
    { scope: 'repo', root: repo.root },
  ];
  const launcher = workingLauncher();
  return Promise.all(
    CONNECTABLE.map(async (profile) => {
      const agent = profile.name;
      const plugin = (await pluginSince(profile, repo.root)) !== undefined;
      const found = await Promise.all(places.map((place) => connection(profile, place, plugin)));
      const scopes = places.filter((_, index) => found[index]?.connected).map(({ scope }) => scope);
      const connected = scopes.length > 0 || plugin;
      const { problem, hint, next }: { problem?: string } & Advice =
        connected && !plugin && !launcher?.agents
          ? { problem: launcher ? NOT_SET_UP : LEADS_NOWHERE, next: [{ action: 'connect', agent, scope: scopes[0] }] }
          : (found.find((place) => place.problem) ?? {});
      return {
        agent,
        installed: isInstalled(profile),
        connected,
        scopes,
        plugin,
        lacks: profile.lacks ?? [],
        problem: problem ?? null,
        ...(hint && { hint }),
        next,
        ...activity(repo, agent),
      };
    }),
  );
}

/** The latest of all that run an agent's hooks. */
function activity(repo: Repo, agent: Agent): Activity {
  const all = [agent, ...connectedWith(agent).map(({ name }) => name)].map((name) => readActivity(repo, name));
  return all.reduce((own, other) => ({
    recordedAt: (other.recordedAt ?? '') > (own.recordedAt ?? '') ? other.recordedAt : own.recordedAt,
    failure: (other.failure?.at ?? '') > (own.failure?.at ?? '') ? other.failure : own.failure,
  }));
}
