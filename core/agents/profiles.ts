import * as list from './list';
import type { Profile } from './profile';
import type { Agent, Session } from './session';

const rank = ({ order = Number.MAX_SAFE_INTEGER }: Profile) => order;

export const PROFILES: Profile[] = Object.values(list).sort((a, b) => rank(a) - rank(b) || (a.name < b.name ? -1 : 1));

export const profileOf = (agent: Agent): Profile | undefined => PROFILES.find(({ name }) => name === agent);

export const AGENT_LABELS = new Map([
  ...PROFILES.map(({ name, label }) => [name, label] as const),
  ['jsonl', 'JSON Lines'],
]);

export const agentName = (agent: Agent): string => AGENT_LABELS.get(agent) ?? agent;

/** For what an agent has in common with its maker's others. */
export const shortAgentName = (agent: Agent): string => agentName(agent).replace(/ CLI$/, '');

/** The other agents that connecting this one connects. */
export const connectedWith = (agent: Agent): Profile[] =>
  PROFILES.filter(({ runsHooksOf }) => runsHooksOf?.name === agent);

/** What an agent cannot give, and each that connecting it connects: a sentence each. */
export function describeLacks(agent: Agent): string[] {
  const others = connectedWith(agent);
  return [profileOf(agent) ?? [], others].flat().flatMap(({ label, lacks = [] }) => {
    if (lacks.length === 0) return [];
    return `From ${others.length > 0 ? label : 'it'}, Cairn gets no ${lacks.join(', no ')}.`;
  });
}

export const shellOf = ({ agent, cwd }: Session) => ({ cwd, keepsCwd: profileOf(agent)?.shell?.keepsCwd });

/** The Sessions that the environment names: several, when one agent was started from inside another. */
export function namedByEnvironment(env = process.env): Pick<Session, 'agent' | 'id'>[] {
  return PROFILES.flatMap(({ name, shell }) =>
    (shell?.sessionVariables ?? []).flatMap((variable) => {
      const id = env[variable]?.trim();
      return id ? { agent: name, id } : [];
    }),
  );
}

/** Whether a Session's agent says that it runs this command, without saying in which Session. */
export function isUnnamedCaller({ agent }: Pick<Session, 'agent'>): boolean {
  const variable = profileOf(agent)?.shell?.agentVariable;
  return variable !== undefined && Boolean(process.env[variable]);
}

const insideUnnamed = () => PROFILES.some(({ name }) => isUnnamedCaller({ agent: name }));

/** Whether a call without a name may come from this Session. */
export const mayBeCalling = (session: Pick<Session, 'agent'>): boolean => !insideUnnamed() || isUnnamedCaller(session);

/** The MCP server sets this for itself. Its calls come from an agent too, and do not name the Session either. */
export const MCP_VARIABLE = 'CAIRN_MCP';

/** Whether an agent is calling without a name. Anyone else without one is a person, whose command is no Session's. */
export const callsUnnamed = (): boolean => insideUnnamed() || Boolean(process.env[MCP_VARIABLE]);

/** Of agents inside one another, the outer ones wait for their command, so the innermost wrote last. */
export const lastActive = (sessions: Session[]): Session | undefined =>
  sessions.toSorted((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt))[0];

/** Takes the marks of any calling agent out of the environment. */
export function forgetCaller(env = process.env): void {
  for (const { shell: { sessionVariables = [], agentVariable = [] } = {} } of PROFILES)
    for (const variable of sessionVariables.concat(agentVariable)) Reflect.deleteProperty(env, variable);
}

/** For a process that serves many Sessions, to which the one that started it means nothing. */
export function serveUnnamedCallers(env = process.env): void {
  forgetCaller(env);
  env[MCP_VARIABLE] = '1';
}
