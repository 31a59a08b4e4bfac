import path from 'node:path';
import type { AgentCli, Launch } from '../agents';
import { openaiChat } from '../wires/openai-chat';

// The package's own entry is put in place by an install script.
const entry = `../opencode-${process.platform}-${process.arch}/bin/opencode`;
const binary = (modules: string) => path.join(modules, 'opencode-ai', entry);

const variables = ({ url, key }: Launch) => ({
  OPENCODE_CONFIG_CONTENT: JSON.stringify({
    autoupdate: false,
    share: 'disabled',
    model: 'scripted/model-1',
    enabled_providers: ['scripted'],
    permission: 'allow',
    provider: {
      scripted: {
        npm: '@ai-sdk/openai-compatible',
        options: { baseURL: `${url}/v1`, apiKey: key },
        models: { 'model-1': { limit: { context: 100_000, output: 4000 } } },
      },
    },
  }),
  OPENCODE_DISABLE_AUTOUPDATE: '1',
  OPENCODE_DISABLE_MODELS_FETCH: '1',
  OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
  OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
  npm_config_offline: 'true',
});

const run: AgentCli = {
  id: 'opencode',
  name: 'OpenCode',
  package: 'opencode-ai',
  version: '1.19.5',
  entry,
  command: (modules) => [binary(modules)],
  wire: openaiChat,
  settings: {},
  launch: (launch) => ({
    // It would put quotes around an argument that has a space.
    args: ['run', ...(launch.resume ? ['--continue'] : []), ...launch.prompt.split(' ')],
    env: variables(launch),
  }),
  shell: (command) => ({ name: 'bash', input: { command, description: 'Run a command' } }),
  write: (filePath, content) => ({ name: 'write', input: { filePath, content } }),
  mcp: (tool, input) => ({ name: `cairn_${tool}`, input }),
};

/** Each line of the prompt is typed in turn, and may be a slash command. */
export const opencodeServer: AgentCli = {
  ...run,
  command: (modules) => [process.execPath, path.join(__dirname, 'opencode-client.mjs'), binary(modules)],
  launch: (launch) => ({ args: [launch.resume ? 'continue' : 'new', launch.prompt], env: variables(launch) }),
};

export const opencode: AgentCli = { ...run, interactive: opencodeServer };
