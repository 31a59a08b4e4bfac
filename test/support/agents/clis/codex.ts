import type { AgentCli } from '../agents';
import { openaiResponses } from '../wires/openai-responses';

// Without /tmp, the sandbox cannot write to the temporary HOME, just as it cannot to a real one.
const CONFIG = `approval_policy = "never"
sandbox_mode = "workspace-write"
model_provider = "scripted"
check_for_update_on_startup = false

[sandbox_workspace_write]
exclude_slash_tmp = true

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false
daemon_auto_start = false
`;

/** Codex's default models reach every tool through JavaScript. */
const exec = (tool: string, input: unknown) => ({
  name: 'exec',
  input: `text(await tools.${tool}(${JSON.stringify(input)}));`,
});

export const codex: AgentCli = {
  id: 'codex',
  name: 'Codex',
  package: '@openai/codex',
  version: '0.177.3',
  entry: 'bin/codex.js',
  wire: openaiResponses,
  settings: { '.codex/config.toml': CONFIG },
  launch: ({ prompt, resume, url, key }) => ({
    args: [
      '--config',
      `model_providers.scripted={name="scripted",base_url="${url}/v1",env_key="MODEL_KEY",wire_api="responses"}`,
      // A person is asked before a tool that changes files, and this is their yes.
      ...['--config', 'mcp_servers.cairn.default_tools_approval_mode="approve"'],
      // Codex's switch for automation. A person approves the hooks once, in its terminal interface.
      ...['exec', '--dangerously-bypass-hook-trust', ...(resume ? ['resume', '--last'] : []), prompt],
    ],
    env: { MODEL_KEY: key },
  }),
  shell: (cmd) => exec('exec_command', { cmd, yield_time_ms: 30_000 }),
  write(path, content) {
    const lines = content.replace(/\n$/, '').replace(/^/gm, '+');
    return exec('apply_patch', `*** Begin Patch\n*** Add File: ${path}\n${lines}\n*** End Patch\n`);
  },
  mcp: (tool, input) => exec(`mcp__cairn__${tool}`, input),
};
