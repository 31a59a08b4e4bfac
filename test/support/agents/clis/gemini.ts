import type { AgentCli } from '../agents';
import { geminiContent } from '../wires/gemini-content';

const SETTINGS = {
  security: { auth: { selectedType: 'gemini-api-key' } },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
};

export const gemini: AgentCli = {
  id: 'gemini',
  name: 'Gemini CLI',
  package: '@google/gemini-cli',
  version: '0.72.0',
  entry: 'bundle/gemini.js',
  wire: geminiContent,
  settings: { '.gemini/settings.json': JSON.stringify(SETTINGS, null, 2) },
  launch: ({ prompt, resume, url, key }) => ({
    args: ['--yolo', '--model', 'gemini-2.5-pro', ...(resume ? ['--resume', 'latest'] : []), '--prompt', prompt],
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: key, GEMINI_CLI_TRUST_WORKSPACE: 'true' },
  }),
  shell: (command) => ({ name: 'run_shell_command', input: { command } }),
  write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
  mcp: (tool, input) => ({ name: `mcp_cairn_${tool}`, input }),
};
