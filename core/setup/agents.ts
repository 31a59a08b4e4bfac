import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { findPrograms } from '../platform/programs';
import { powershellHook, shellHook, windowsHook, type HookName } from './invocations';
import type { HookFormat } from './json-parts';
import { SETUP_AGENTS, type Scope, type SetupAgent } from './model';

/** Where set-up writes: the home folder, or a worktree. */
export interface SetupPlace {
  scope: Scope;
  root: string;
}

interface AgentSettings {
  userFolder: () => string;
  repoFolder: string;
  /** Inside either folder. */
  hooksFile: string;
  hooks: HookFormat;
  steps: Partial<Record<Scope | 'any', string>>;
}

const home = (variable: string, name: string) => () => resolve(process.env[variable] || join(homedir(), name));

/** A first Checkpoint of a large worktree needs time, and so does a long transcript. A session's end is kept short. */
const seconds = (hook: HookName) => (hook === 'end' ? 10 : 60);

const CLAUDE_EVENTS = {
  SessionStart: 'start',
  UserPromptSubmit: 'prompt',
  Stop: 'stop',
  PreCompact: 'compact',
  SessionEnd: 'end',
} as const;

export const AGENTS: Record<SetupAgent, AgentSettings> = {
  claude: {
    userFolder: home('CLAUDE_CONFIG_DIR', '.claude'),
    repoFolder: '.claude',
    hooksFile: 'settings.json',
    hooks: {
      events: CLAUDE_EVENTS,
      // On Windows too, where it runs hooks with Git's Bash.
      handler: (hook) => ({ type: 'command', command: shellHook(hook), timeout: seconds(hook) }),
    },
    steps: { repo: 'trust this folder and approve the "cairn" MCP server when asked.' },
  },
  codex: {
    userFolder: home('CODEX_HOME', '.codex'),
    repoFolder: '.codex',
    hooksFile: 'hooks.json',
    hooks: {
      events: { ...CLAUDE_EVENTS, Interrupt: 'compact' },
      handler: (hook, event) => ({
        type: 'command',
        command: shellHook(hook),
        commandWindows: windowsHook(hook),
        // Codex allows these two no more, and warns at every start if asked.
        timeout: event === 'SessionEnd' || event === 'Interrupt' ? 3 : seconds(hook),
      }),
    },
    steps: {
      any: 'start `codex` and approve the hooks under "Hooks need review", or with /hooks. Until then it skips them silently.',
      repo: 'trust this project, or it reads nothing in .codex.',
    },
  },
  gemini: {
    userFolder: () => resolve(process.env.GEMINI_CLI_HOME || homedir(), '.gemini'),
    repoFolder: '.gemini',
    hooksFile: 'settings.json',
    hooks: {
      // Not PreCompress, which fires before every call to the model.
      events: { SessionStart: 'start', BeforeAgent: 'prompt', AfterAgent: 'stop', SessionEnd: 'end' },
      handler: (hook) => ({
        name: `cairn-${hook}`,
        type: 'command',
        command: process.platform === 'win32' ? powershellHook(hook) : shellHook(hook),
        timeout: seconds(hook) * 1000,
      }),
    },
    steps: { repo: 'trust this folder, or it loads neither the hooks nor the MCP server.' },
  },
  copilot: {
    userFolder: home('COPILOT_HOME', '.copilot'),
    repoFolder: '.github',
    hooksFile: join('hooks', 'cairn.json'),
    hooks: {
      flat: true,
      // VS Code's chat reads the same file, and maps these names to its own.
      events: {
        sessionStart: 'start',
        userPromptSubmitted: 'prompt',
        agentStop: 'stop',
        preCompact: 'compact',
        sessionEnd: 'end',
      },
      handler: (hook) => ({
        type: 'command',
        bash: shellHook(hook),
        powershell: powershellHook(hook),
        timeoutSec: seconds(hook),
      }),
    },
    steps: { repo: 'trust this folder, or it loads neither the hooks nor the MCP server.' },
  },
};

export const agentFolder = (agent: SetupAgent, { scope, root }: SetupPlace): string =>
  scope === 'user' ? AGENTS[agent].userFolder() : join(root, AGENTS[agent].repoFolder);

export const hooksPath = (agent: SetupAgent, place: SetupPlace): string =>
  join(agentFolder(agent, place), AGENTS[agent].hooksFile);

/** The agents that have a settings folder, or a program on the PATH. */
export function installedAgents(): SetupAgent[] {
  return SETUP_AGENTS.filter((agent) => existsSync(AGENTS[agent].userFolder()) || findPrograms(agent).length > 0);
}
