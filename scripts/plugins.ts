import path from 'node:path';
import { claude } from '../core/agents/claude/profile';
import { gemini } from '../core/agents/gemini/profile';
import type { HookCommand, HookSettings, Profile } from '../core/agents/profile';
import { inEitherHome, shOrPowershell } from '../core/platform/shell-lines';
import { LAUNCHER, POWERSHELL_LAUNCHER, SH_LAUNCHER } from '../core/setup/invocations';
import { partsOf, unstamped } from '../core/setup/parts';
import manifest from '../package.json';

const { name, version, description, license, displayName } = manifest;
const CLAUDE_FOLDER = 'plugins/claude';

const MISSING =
  'Cairn is not installed, or is older than this plugin, so nothing is recorded. In a clone of the repository that the ' +
  'plugin came from, run: npm pack && npm install --global ./cairn-*.tgz. Or install the editor extension, as its README says.';

const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

/** An installation by npm has no launcher until set-up has run, and one by the editor may not be on the PATH. */
function pluginCommand(agent: string, command: HookCommand): HookCommand {
  const args = `plugin-hook ${agent} ${command.hook}`;
  const otherwise = command.hook === 'start' ? [`echo '${JSON.stringify({ systemMessage: MISSING })}'`] : [];
  const sh = [
    inEitherHome(SH_LAUNCHER, (launcher) => `${launcher} ${args} 2>/dev/null && exit 0`),
    `cairn ${args} 2>/dev/null && exit 0`,
  ];
  // By its ending, since npm's script for PowerShell may not be allowed to run.
  const powershell = [POWERSHELL_LAUNCHER, 'cairn.cmd'].map(
    (program) => `if (Get-Command ${program} -ErrorAction Ignore) { & ${program} ${args}; if ($?) { exit 0 } }`,
  );
  // One file serves every system.
  const either = shOrPowershell([...sh, ...otherwise].join('; '), [...powershell, ...otherwise, 'exit 0'].join('; '));
  return { ...command, either };
}

const mcpServers = {
  cairn: { command: 'sh', args: ['-c', `[ ! -x ${LAUNCHER} ] || exec ${LAUNCHER} mcp; exec cairn mcp`] },
};

/** What set-up would write for an agent, if `folder` were that agent's own. */
function setupFiles({ name: agent, setup }: Profile, folder: string, kinds: string[]) {
  const { events, handler } = setup!.hooks as HookSettings;
  const parts = partsOf(
    {
      ...setup!,
      repoFolder: folder,
      hooks: {
        file: 'hooks/hooks.json',
        events,
        handler: (command, event) => handler(pluginCommand(agent, command), event),
      },
      entries: (...place) => setup!.entries(...place).filter(({ kind }) => kinds.includes(kind)),
    },
    { scope: 'repo', root: '.' },
  );
  return Object.fromEntries(parts.map((part) => [part.path.replaceAll(path.sep, '/'), unstamped(part.add(null, {}))]));
}

/** The folders that hold nothing but these files. */
export const PLUGIN_FOLDERS = ['.claude-plugin', 'plugins', 'hooks', 'commands'];

/** The files that make the repository a Claude Code marketplace and a Gemini CLI extension, by path. */
export const pluginFiles = (): Record<string, string> => ({
  '.claude-plugin/marketplace.json': json({
    name,
    description,
    owner: { name: displayName },
    plugins: [{ name, description, source: `./${CLAUDE_FOLDER}` }],
  }),
  [`${CLAUDE_FOLDER}/.claude-plugin/plugin.json`]: json({
    name,
    version,
    description,
    author: { name: displayName },
    license,
  }),
  [`${CLAUDE_FOLDER}/.mcp.json`]: json({ mcpServers }),
  ...setupFiles(claude, CLAUDE_FOLDER, ['skill', 'markdown-commands']),

  // An extension lies at the root of its repository, so its skill is the source itself, in skills/.
  'gemini-extension.json': json({ name, version, description, mcpServers }),
  ...setupFiles(gemini, '.', ['toml-commands']),
});
