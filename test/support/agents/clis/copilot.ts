import type { AgentCli } from '../agents';
import { openaiChat } from '../wires/openai-chat';

export const copilot: AgentCli = {
  id: 'copilot',
  name: 'Copilot CLI',
  package: '@github/copilot',
  version: '1.0.102',
  entry: 'npm-loader.js',
  wire: openaiChat,
  settings: {},
  launch: ({ prompt, resume, url, key }) => ({
    args: ['--allow-all-tools', resume ? '--continue' : '--trust-folder', '--prompt', prompt],
    env: {
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: key,
      COPILOT_MODEL: 'gpt-4.1',
    },
  }),
  shell: (command) => ({ name: 'bash', input: { command, description: 'Run a command' } }),
  write: (path, file_text) => ({ name: 'create', input: { path, file_text } }),
  mcp: (tool, input) => ({ name: `cairn-${tool}`, input }),
};
