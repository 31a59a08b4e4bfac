import type { AgentCli } from '../agents';
import { anthropicMessages } from '../wires/anthropic-messages';

export const claude: AgentCli = {
  id: 'claude',
  name: 'Claude Code',
  package: '@anthropic-ai/claude-code',
  version: '2.1.358',
  entry: 'cli-wrapper.cjs',
  wire: anthropicMessages,
  settings: {},
  launch: ({ prompt, resume, url, key }) => ({
    args: [
      ...['--print', prompt, ...(resume ? ['--continue'] : [])],
      ...['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash', 'mcp__cairn', 'mcp__plugin_cairn_cairn'],
    ],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: key,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_AUTOUPDATER: '1',
      // Otherwise the model has to look an MCP tool up before it calls it.
      ENABLE_TOOL_SEARCH: 'false',
    },
  }),
  shell: (command) => ({ name: 'Bash', input: { command } }),
  write: (file_path, content) => ({ name: 'Write', input: { file_path, content } }),
  mcp: (tool, input) => ({ name: `mcp__cairn__${tool}`, input }),
};
