import type { Agent, Session } from './session';

/** What each agent sets in the shell of its commands. In a Codex subagent, only the second names the Session. */
const ID_VARIABLES: [Agent, string][] = [
  ['claude', 'CLAUDE_CODE_SESSION_ID'],
  ['codex', 'CODEX_THREAD_ID'],
  ['codex', 'CODEX_SESSION_ID'],
  ['copilot', 'COPILOT_AGENT_SESSION_ID'],
];

/** The Sessions that the environment names: several, when one agent was started from inside another. */
export function namedByEnvironment(env = process.env): Pick<Session, 'agent' | 'id'>[] {
  return ID_VARIABLES.flatMap(([agent, variable]) => {
    const id = env[variable]?.trim();
    return id ? { agent, id } : [];
  });
}

/** Gemini CLI says that it runs the command, but not in which Session. */
export const insideGemini = (env = process.env): boolean => Boolean(env['GEMINI_CLI']);

/** The MCP server sets this for itself. Its calls come from an agent too, and do not name the Session either. */
export const MCP_VARIABLE = 'CAIRN_MCP';

/** Whether an agent is calling without a name. Anyone else without one is a person, whose command is no Session's. */
export const callsUnnamed = (env = process.env): boolean => insideGemini(env) || Boolean(env[MCP_VARIABLE]);

/** Of agents inside one another, the outer ones wait for their command, so the innermost wrote last. */
export const lastActive = (sessions: Session[]): Session | undefined =>
  sessions.toSorted((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt))[0];

/** For a process that serves many Sessions, to which the one that started it means nothing. */
export function serveUnnamedCallers(env = process.env): void {
  for (const variable of [...ID_VARIABLES.map(([, name]) => name), 'GEMINI_CLI']) Reflect.deleteProperty(env, variable);
  env[MCP_VARIABLE] = '1';
}

const AGENT_NAMES = {
  claude: 'Claude Code',
  codex: 'Codex',
  gemini: 'Gemini CLI',
  copilot: 'Copilot CLI',
  vscode: 'VS Code chat',
  jsonl: 'JSON Lines',
} as const;

export const AGENT_LABELS: Record<string, string> = AGENT_NAMES;

/** The name to show for an agent. A fetched Point may come from one that this version does not know. */
export const agentName = (agent: string): string =>
  Object.hasOwn(AGENT_NAMES, agent) ? AGENT_NAMES[agent as keyof typeof AGENT_NAMES] : agent;
