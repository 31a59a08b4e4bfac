import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { homeFolder, type Profile } from '../profile';
import { plugin, SESSION_VARIABLE } from './plugin';

// It uses these folders on every system.
const userFolder = () => join(homeFolder('XDG_CONFIG_HOME', '.config')(), 'opencode');
const dataFolder = () => resolve(process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'opencode');
const database = () => resolve(dataFolder(), process.env.OPENCODE_DB || 'opencode.db');

export const opencode: Profile = {
  name: 'opencode',
  label: 'OpenCode',
  badge: 'OC',
  variables: ['XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'OPENCODE_DB'],
  ownPaths: () => [dataFolder(), ...['', '-wal', '-shm'].map((ending) => database() + ending)],
  sessions: { store: async () => (await import('./sessions')).storeAt(dataFolder(), database()) },

  // A plugin is not told where the database is, but its hooks inherit the variables.
  hooks: { payload: (common, record) => ({ ...common, path: database(), interrupted: record.interrupted === true }) },

  setup: {
    userFolder,
    repoFolder: '.opencode',
    hooks: { file: join('plugins', 'cairn.js'), plugin },
    entries: (folder, { root }) => [
      {
        kind: 'json-mcp',
        path: join(folder, 'opencode.json'),
        key: 'mcp',
        commandList: true,
        extra: { type: 'local' },
      },
      { kind: 'skill', folder: join(root, '.agents') },
      { kind: 'markdown-commands', folder, args: '$ARGUMENTS' },
    ],
  },

  program: { name: 'opencode', promptFlag: '--prompt', package: 'opencode-ai' },
  shell: { sessionVariables: [SESSION_VARIABLE] },
  lacks: [
    'chance to ask for a Milestone in `opencode run`',
    'mark on a message typed in mid-turn',
    "count of the tokens that a Session's title took",
  ],

  wording: { interruption: /^Interrupted by the user\.$/, harnessPrompt: /^<task id="/, planLists: ['todowrite'] },
};
