import { homedir } from 'node:os';
import { join } from 'node:path';
import { homeFolder, type Profile } from '../profile';
import { extension } from './extension';

const userFolder = homeFolder('PI_CODING_AGENT_DIR', join('.pi', 'agent'));
const flatFolder = () => process.env.PI_CODING_AGENT_SESSION_DIR?.replace(/^~(?=[/\\])/, homedir) || undefined;

/** @commonName */
export const pi: Profile = {
  name: 'pi',
  label: 'Pi',
  badge: 'Pi',
  variables: ['PI_CODING_AGENT_DIR', 'PI_CODING_AGENT_SESSION_DIR'],
  sessions: {
    files: async () => (await import('./sessions')).transcriptsIn(join(userFolder(), 'sessions'), flatFolder()),
  },

  hooks: { payload: (common, { interrupted }) => ({ ...common, interrupted: interrupted === true }) },

  setup: {
    userFolder,
    repoFolder: '.pi',
    hooks: { file: join('extensions', 'cairn.js'), plugin: extension },
    entries: (folder, { root }) => [
      // Otherwise the model reaches the tools only from a script.
      { kind: 'json-mcp', path: join(folder, 'mcp.json'), extra: { exposure: 'direct' } },
      { kind: 'skill', folder: join(root, '.agents') },
    ],
    steps: { repo: 'trust this folder, or it loads neither the extension nor the MCP server.' },
  },

  program: { name: 'pi', package: '@earendil-works/pi-coding-agent' },
  shell: { sessionVariables: ['PI_SESSION_ID'] },
  lacks: ['steps of a subagent that an extension runs'],
  wording: { interruption: /^Interrupted\.$/ },
};
