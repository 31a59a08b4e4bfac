import { join } from 'node:path';
import type { Profile } from '../profile';
import { dataFolder, mcpSettings, messagesFile, sessionsFolder, userFolder } from './folders';
import { plugin } from './plugin';

export const cline: Profile = {
  name: 'cline',
  label: 'Cline',
  badge: 'Cl',
  variables: ['CLINE_DIR', 'CLINE_DATA_DIR', 'CLINE_SESSION_DATA_DIR'],
  ownPaths: () => [dataFolder(), sessionsFolder()],
  sessions: { store: async () => (await import('./sessions')).store },

  hooks: {
    payload: (common, { interrupted }) => ({
      ...common,
      path: common.id && messagesFile(common.id),
      interrupted: interrupted === true,
    }),
  },

  setup: {
    userFolder,
    repoFolder: '.cline',
    hooks: { file: join('plugins', 'cairn.js'), plugin },
    entries: (_folder, { scope, root }) => [
      ...(scope === 'user' ? [{ kind: 'json-mcp' as const, path: mcpSettings() }] : []),
      { kind: 'skill', folder: join(root, '.agents') },
    ],
    steps: { repo: 'it takes no MCP server from a repository, so connect it for the user to have that too.' },
  },

  program: { name: 'cline', promptFlag: '--tui', package: 'cline' },
  shell: { isUnmarked: () => true },
  lacks: [
    'tokens of reasoning or compactions',
    'Milestone question outside an interactive Session',
    'Milestone reminder',
    'hooks or exit codes in the editor before version 4',
  ],
};
