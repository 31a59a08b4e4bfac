// A made-up agent. A test copies this folder to core/agents/, which is where its imports lead from.
import { join } from 'node:path';
import { asString } from '../json';
import { homeFolder, type Profile } from '../profile';

const userFolder = homeFolder('QUILL_HOME', '.quill');
const storePath = () => join(userFolder(), 'store.json');

export const quill: Profile = {
  name: 'quill',
  label: 'Quill',
  badge: 'Qu',
  variables: ['QUILL_HOME'],
  sessions: { store: async () => (await import('./sessions')).storeAt(storePath()) },

  hooks: {
    recognizes: (record) => 'quillChat' in record,
    payload: (common, record) => ({ ...common, id: asString(record.quillChat), path: storePath() }),
    contextReply: (preface) => ({ preface }),
  },

  setup: {
    userFolder,
    repoFolder: '.quill',
    hooks: {
      file: join('plugins', 'cairn.js'),
      plugin: ({ start, prompt, stop }) => `const { execSync } = require('node:child_process');
const run = (line) => (event) => JSON.parse(execSync(line, { input: JSON.stringify(event) }).toString() || '{}');
exports.opened = run(${JSON.stringify(start.shell)});
exports.asked = run(${JSON.stringify(prompt.shell)});
exports.answered = run(${JSON.stringify(stop.shell)});
`,
    },
    entries: (folder) => [
      { kind: 'json-mcp', path: join(folder, 'settings.json') },
      { kind: 'skill', folder },
    ],
  },

  shell: { sessionVariables: ['QUILL_CHAT'] },
};
