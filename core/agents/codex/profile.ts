import { join } from 'node:path';
import { homeFolder, type Profile } from '../profile';

const userFolder = homeFolder('CODEX_HOME', '.codex');

export const codex: Profile = {
  name: 'codex',
  label: 'Codex',
  badge: 'Cx',
  order: 2,
  variables: ['CODEX_HOME'],
  sessions: { files: async () => (await import('./sessions')).transcriptsIn(userFolder()) },

  hooks: {
    recognizes: (record, { path = '' }) => 'turn_id' in record || /rollout-[^/\\]+$/.test(path),
    payload: (common) => ({ ...common, interrupted: common.name === 'Interrupt' }),
  },

  setup: {
    userFolder,
    repoFolder: '.codex',
    // It withdraws its approval of a hook that changes in any way, or moves in its list.
    hooks: {
      file: 'hooks.json',
      events: {
        SessionStart: 'start',
        UserPromptSubmit: 'prompt',
        Stop: 'stop',
        PreCompact: 'compact',
        SessionEnd: 'end',
        Interrupt: 'compact',
      },
      handler: ({ shell, windows, seconds }, event) => ({
        type: 'command',
        command: shell,
        commandWindows: windows,
        // It allows these two no more, and warns at every start if asked.
        timeout: event === 'SessionEnd' || event === 'Interrupt' ? 3 : seconds,
      }),
    },
    entries: (folder, { root }) => [
      { kind: 'toml-mcp', path: join(folder, 'config.toml') },
      { kind: 'skill', folder: join(root, '.agents') },
    ],
    steps: {
      any: 'start `codex` and approve the hooks under "Hooks need review", or with /hooks. Until then it skips them silently.',
      repo: 'trust this project, or it reads nothing in .codex.',
    },
  },

  program: { name: 'codex', package: '@openai/codex' },
  // In a subagent, only the second names the Session.
  shell: { sessionVariables: ['CODEX_THREAD_ID', 'CODEX_SESSION_ID'] },

  lacks: ['mark on a message typed in mid-turn', 'history of a fork whose origin was deleted'],

  wording: {
    interruption: /^Turn aborted/,
    harnessPrompt: /^<(?:subagent_notification|hook_prompt)\b/,
    promptHeading: /^## My request for Codex:/m,
    planLists: ['update_plan'],
  },
};
