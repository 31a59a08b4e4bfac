const AGENT_NAMES = {
  claude: 'Claude Code',
  codex: 'Codex',
  gemini: 'Gemini CLI',
  copilot: 'Copilot CLI',
  vscode: 'VS Code chat',
  jsonl: 'JSON Lines',
} as const;

export type Agent = keyof typeof AGENT_NAMES;

/** The name to show for an agent. A fetched Point may come from one that this version does not know. */
export const agentName = (agent: string): string =>
  Object.hasOwn(AGENT_NAMES, agent) ? AGENT_NAMES[agent as Agent] : agent;

/** One conversation with an agent, and the transcript that holds it now. */
export interface Session {
  agent: Agent;
  id: string;
  path: string;
  /** The folder that the agent recorded as its own. */
  cwd?: string;
  /** The agent's title for it, else its first prompt. Not redacted yet. */
  title: string;
  /** The agent's version, for when its format is not understood. */
  version?: string;
  /** The id of the Session that this one is a fork of, where the transcript says. */
  forkedFrom?: string;
  /** When the transcript last grew. */
  updatedAt: string;
}

/** Long, and with its line breaks, since redaction comes later and needs a secret whole and in its setting. */
export const titleFrom = (text: string): string => text.slice(0, 10_000).trim();
