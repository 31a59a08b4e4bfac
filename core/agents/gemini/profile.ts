import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Profile } from '../profile';

const userFolder = () => resolve(process.env.GEMINI_CLI_HOME || homedir(), '.gemini');

const CONTEXT_END = '</hook_context>';

/** The context that hooks injected comes in front of the prompt. */
const withoutContext = (prompt: string) =>
  prompt.startsWith('<hook_context>') && prompt.includes(CONTEXT_END)
    ? prompt.slice(prompt.lastIndexOf(CONTEXT_END) + CONTEXT_END.length)
    : prompt;

export const gemini: Profile = {
  name: 'gemini',
  label: 'Gemini CLI',
  badge: 'Ge',
  order: 3,
  variables: ['GEMINI_CLI_HOME'],
  sessions: { files: async () => (await import('./sessions')).transcriptsIn(join(userFolder(), 'tmp')) },

  hooks: {
    recognizes: (_, { name = '' }) => /^(BeforeAgent|AfterAgent|PreCompress)$/.test(name),
    resembles: (record, { path }) => 'timestamp' in record && path !== undefined,
    // PreCompress fires before every call to the model, whether or not it compacts.
    payload: (common) =>
      common.name === 'PreCompress' ? undefined : { ...common, prompt: withoutContext(common.prompt) },
    // It glues the start hook's context to the prompt, and deletes both when the Session is resumed.
    briefsAtPrompt: true,
    sendsBlockAsPrompt: true,
  },

  setup: {
    userFolder,
    repoFolder: '.gemini',
    hooks: {
      file: 'settings.json',
      events: { SessionStart: 'start', BeforeAgent: 'prompt', AfterAgent: 'stop', SessionEnd: 'end' },
      handler: ({ hook, either, seconds }) => ({
        name: `cairn-${hook}`,
        type: 'command',
        command: either,
        timeout: seconds * 1000,
      }),
    },
    entries: (folder) => [
      { kind: 'json-mcp', path: join(folder, 'settings.json') },
      // GEMINI_CLI_HOME moves this folder too.
      { kind: 'skill', folder: join(dirname(folder), '.agents') },
      { kind: 'toml-commands', folder, args: '{{args}}' },
    ],
    installable: {
      enabledSince: async (root) => (await import('./plugin')).enabledSince(userFolder(), root),
      removal: 'gemini extensions uninstall cairn',
    },
    steps: { repo: 'trust this folder, or it loads neither the hooks nor the MCP server.' },
  },

  program: { name: 'gemini', promptFlag: '--prompt-interactive', package: '@google/gemini-cli' },
  shell: { agentVariable: 'GEMINI_CLI' },
  lacks: ["mark on a stop hook's feedback", 'folder for Sessions that name it only by a hash'],
  wording: { interruption: /^\[The previous response was interrupted/, planLists: ['write_todos'] },
};
