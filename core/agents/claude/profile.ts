import { homedir } from 'node:os';
import { join } from 'node:path';
import { homeFolder, withStatus, type Profile } from '../profile';

const userFolder = homeFolder('CLAUDE_CONFIG_DIR', '.claude');

const PLUGIN = 'cairn@cairn';

const argument = (text: string, name: string) => new RegExp(`^${name}: (.*)`, 'm').exec(text)?.[1];

export const claude: Profile = {
  name: 'claude',
  label: 'Claude Code',
  badge: 'CC',
  order: 1,
  variables: ['CLAUDE_CONFIG_DIR'],
  ownPaths: () => [join(homedir(), '.claude.json')],
  sessions: { files: async () => (await import('./sessions')).transcriptsIn(join(userFolder(), 'projects')) },

  // The others copy its payloads, so it has no mark of its own.
  hooks: { resembles: (record) => !('timestamp' in record) },

  setup: {
    userFolder,
    repoFolder: '.claude',
    hooks: {
      file: 'settings.json',
      offSwitch: 'disableAllHooks',
      events: {
        SessionStart: 'start',
        UserPromptSubmit: 'prompt',
        Stop: 'stop',
        PreCompact: 'compact',
        SessionEnd: 'end',
      },
      // On Windows it uses Git's Bash if there is one. Others that read this file use PowerShell.
      handler: ({ either, seconds }) => ({ type: 'command', command: either, timeout: seconds }),
    },
    entries: (folder, { scope, root }) => [
      {
        kind: 'json-mcp',
        path:
          scope === 'repo'
            ? join(root, '.mcp.json')
            : join(process.env.CLAUDE_CONFIG_DIR ? folder : root, '.claude.json'),
      },
      { kind: 'skill', folder },
      { kind: 'markdown-commands', folder, args: '$ARGUMENTS' },
    ],
    installable: {
      enabledSince: async (root) => (await import('./plugin')).enabledSince(PLUGIN, userFolder(), root),
      removal: `claude plugin uninstall ${PLUGIN}`,
    },
    steps: { repo: 'trust this folder and approve the "cairn" MCP server when asked.' },
  },

  program: { name: 'claude', package: '@anthropic-ai/claude-code' },
  shell: { sessionVariables: ['CLAUDE_CODE_SESSION_ID'], keepsCwd: true },

  lacks: ['exit code for some commands that passed', 'output beyond 30,000 characters a call'],

  wording: {
    interruption: /^\[Request interrupted/,
    harnessPrompt: /^<task-notification\b/,
    planLists: ['TodoWrite'],
    planChanges: {
      'tool_result TaskCreate': (text, plan) => {
        const [, id, subject] = /^Task #(\w+) created successfully: (.*)/.exec(text) ?? [];
        return subject === undefined ? undefined : [...plan, { id, text: subject, status: 'pending' }];
      },
      'tool_call TaskUpdate': (text, plan) => withStatus(plan, [argument(text, 'taskId')], argument(text, 'status')),
    },
  },
};
