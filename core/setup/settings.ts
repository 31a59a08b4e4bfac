import { existsSync } from 'node:fs';
import { readFile, realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { CairnError } from '../platform/errors';
import { ifExists, lstatIfExists, readState } from '../platform/files';
import { pathInside } from '../platform/paths';
import { findPrograms } from '../platform/programs';
import { formatBytes, MB } from '../platform/text';
import { powershellHook, shellHook, windowsHook, type HookName } from './launcher';

export const SETUP_AGENTS = ['claude', 'codex', 'gemini', 'copilot'] as const;
export type SetupAgent = (typeof SETUP_AGENTS)[number];

export const SCOPES = ['user', 'repo'] as const;
export type Scope = (typeof SCOPES)[number];

export interface SetupOptions {
  /** By default those that seem installed or, when removing, all. */
  agents?: SetupAgent[];
  scope?: Scope;
  remove?: boolean;
}

export interface SettingsEdit {
  /** With links resolved. */
  path: string;
  /** `null` stands for no file. */
  before: string | null;
  after: string | null;
}

export interface SkippedFile {
  path: string;
  /** Only `foreign` and `edited` are the user's choice. The others keep set-up from doing what was asked. */
  code: string;
  reason: string;
}

/**
 * The empty folders, files, objects and lists that set-up found and filled, each with its text.
 * Removal cannot otherwise tell them from those that it made.
 */
export type Empties = Record<string, string>;

export interface SetupPlan extends Required<SetupOptions> {
  /** The home folder, or the worktree. */
  root: string;
  files: SettingsEdit[];
  skipped: SkippedFile[];
  /** What is left to the user. */
  steps: string[];
  /** By path. */
  empties: Record<string, Empties>;
}

/** One thing that Cairn keeps in one file. Both edits throw where the file must be left alone. */
export interface Part {
  path: string;
  /** Files that would give the agent something else of the same name. */
  rivals?: string[];
  add(text: string | null, empties: Empties): string;
  remove(text: string, empties: Empties): string | null;
}

export const isFailure = ({ code }: SkippedFile): boolean => code !== 'foreign' && code !== 'edited';

/** Where set-up writes: the home folder, or a worktree. */
export interface SetupPlace {
  scope: Scope;
  root: string;
}

/** How one agent spells its hooks. */
export interface HookFormat {
  events: Record<string, HookName>;
  handler: (hook: HookName, event: string) => object;
  /** Copilot lists handlers without groups around them, in a file that states its version. */
  flat?: boolean;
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

const MAX_BYTES = 50 * MB;

/** Where a write to `path` would land. */
export async function destination(path: string, { scope, root }: SetupPlace): Promise<string> {
  const real = await resolveLinks(path);
  if (scope === 'user') return real;
  // A clone's links are somebody else's choice.
  const inside = pathInside(await realpath(root), real);
  if (inside === undefined || inside.toLowerCase().split('/').includes('.git')) {
    throw new CairnError('outside-worktree', `A link leads out of the worktree, to ${real}.`);
  }
  return real;
}

async function resolveLinks(path: string): Promise<string> {
  const real = await ifExists(realpath(path));
  if (real !== undefined) return real;
  if (lstatIfExists(path) || dirname(path) === path) throw new CairnError('broken-link', `${path} leads nowhere.`);
  const folder = await resolveLinks(dirname(path));
  if (lstatIfExists(folder)?.isDirectory() === false)
    throw new CairnError('not-a-folder', `${folder} is not a folder.`);
  return join(folder, basename(path));
}

/** A file's text, from which its bytes can be had again, or `null` if there is none. */
export async function readSettings(path: string): Promise<string | null> {
  const entry = await ifExists(stat(path));
  if (!entry) return null;
  if (!entry.isFile()) throw new CairnError('not-a-file', 'It is not a file.');
  if (entry.size > MAX_BYTES) throw new CairnError('too-large', `It is larger than ${formatBytes(MAX_BYTES)}.`);
  const bytes = await readFile(path);
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch (cause) {
    throw new CairnError('malformed', 'It is not UTF-8 text.', { cause });
  }
}

export const emptiesPath = (): string => join(homedir(), '.cairn', 'setup.json');

export const readEmpties = async (): Promise<Record<string, Empties>> =>
  (await readState<Record<string, Empties>>(emptiesPath())) ?? {};
