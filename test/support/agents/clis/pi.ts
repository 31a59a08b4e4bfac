import type { AgentCli } from '../agents';
import { openaiChat } from '../wires/openai-chat';

export const pi: AgentCli = {
  id: 'pi',
  name: 'Pi',
  package: '@earendil-works/pi-coding-agent',
  version: '1.11.0',
  entry: 'dist/bundle/cli.js',
  node: '26.10.0',
  wire: openaiChat,
  settings: {
    '.pi/agent/settings.json': JSON.stringify({
      defaultProvider: 'scripted',
      defaultModel: 'small-1',
      compaction: { keepRecentTokens: 1 },
    }),
  },
  launch: ({ prompt, resume, url, key }) => ({
    args: [...(resume ? ['--continue'] : []), '--print', prompt],
    env: { PI_OFFLINE: '1', PI_TELEMETRY: '0', PI_SKIP_VERSION_CHECK: '1' },
    files: {
      '.pi/agent/models.json': JSON.stringify({
        providers: {
          scripted: { baseUrl: `${url}/v1`, api: 'openai-completions', apiKey: key, models: [{ id: 'small-1' }] },
        },
      }),
    },
  }),
  shell: (command) => ({ name: 'bash', input: { command } }),
  write: (path, content) => ({ name: 'write', input: { path, content } }),
  mcp: (tool, input) => ({ name: `mcp__cairn__${tool}`, input }),
};
