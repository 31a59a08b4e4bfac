import { dirname, join } from 'node:path';
import { agentFolder, AGENTS, hooksPath, type SetupPlace } from './agents';
import { hooksPart, mcpPart } from './json-parts';
import type { Part, SetupAgent } from './model';
import { claudeCommands, copilotCommands, geminiCommands, skillPart } from './own-files';
import { tomlMcpPart } from './toml-part';

/** Each agent's MCP entry, skill and commands. All but Claude Code read skills from `.agents`. */
const PARTS: Record<SetupAgent, (folder: string, place: SetupPlace) => Part[]> = {
  claude: (folder, { scope, root }) => [
    mcpPart(
      scope === 'repo' ? join(root, '.mcp.json') : join(process.env.CLAUDE_CONFIG_DIR ? folder : root, '.claude.json'),
    ),
    skillPart(folder),
    ...claudeCommands(folder),
  ],
  codex: (folder, { root }) => [tomlMcpPart(join(folder, 'config.toml')), skillPart(join(root, '.agents'))],
  gemini: (folder) => [
    mcpPart(join(folder, 'settings.json')),
    // GEMINI_CLI_HOME moves this folder too.
    skillPart(join(dirname(folder), '.agents')),
    ...geminiCommands(folder),
  ],
  copilot: (folder, { scope, root }) => [
    scope === 'repo' ? mcpPart(join(root, '.mcp.json')) : mcpPart(join(folder, 'mcp-config.json'), { tools: ['*'] }),
    skillPart(join(root, '.agents')),
    ...copilotCommands(folder, [join(root, '.agents'), join(root, '.claude')]),
  ],
};

export const partsOf = (agent: SetupAgent, place: SetupPlace): Part[] => [
  hooksPart(hooksPath(agent, place), AGENTS[agent].hooks),
  ...PARTS[agent](agentFolder(agent, place), place),
];
