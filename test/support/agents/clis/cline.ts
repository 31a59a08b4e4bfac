import { readdirSync } from 'node:fs';
import path from 'node:path';
import type { AgentCli } from '../agents';
import { openaiChat } from '../wires/openai-chat';

const newestSession = (home: string) => readdirSync(path.join(home, '.cline/data/sessions')).sort().at(-1)!;

export const cline: AgentCli = {
  id: 'cline',
  name: 'Cline',
  package: 'cline',
  version: '3.0.76',
  entry: 'bin/cline',
  // Only there does it resume a conversation, or take a question after its answer.
  terminal: { ready: 'Auto-approve', quit: '\x04' },
  wire: openaiChat,
  settings: {
    '.cline/data/settings/global-settings.json': JSON.stringify({ telemetryOptOut: true, autoUpdateEnabled: false }),
  },
  launch: ({ prompt, resume, url, key, home }) => ({
    args: [
      // With a folder named, it starts no daemon.
      ...['--data-dir', path.join(home, '.cline/data')],
      ...['--auto-approve', 'true'],
      ...(resume ? ['--id', newestSession(home)] : ['--tui', prompt]),
    ],
    env: { CLINE_NO_AUTO_UPDATE: '1', CLINE_TELEMETRY_DISABLED: '1', CLINE_DISABLE_CLINE_PASS_NOTICE: '1' },
    files: {
      '.cline/data/settings/providers.json': JSON.stringify({
        version: 1,
        lastUsedProvider: 'openai-compatible',
        providers: {
          'openai-compatible': {
            settings: { provider: 'openai-compatible', apiKey: key, model: 'small-1', baseUrl: `${url}/v1` },
            updatedAt: new Date(),
            tokenSource: 'manual',
          },
        },
      }),
    },
  }),
  shell: (command) => ({ name: 'run_commands', input: { commands: [command] } }),
  write: (path, new_text) => ({ name: 'editor', input: { path, new_text } }),
  mcp: (tool, input) => ({ name: `cairn__${tool}`, input }),
};
