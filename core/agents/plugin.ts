/**
 * The start of an agent's plugin, as an ES module. It defines `cairn(event, fields)`, which runs one of Cairn's hooks with
 * a neutral payload and returns its reply. It waits, since an agent may exit without awaiting its plugins.
 */
export const pluginPreamble = (agent: string): string => `import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

// Without Cairn, or when it fails, the agent goes on as if there were no plugin.
function cairn(event, fields) {
  const onWindows = process.platform === 'win32';
  const launcher = join(homedir(), '.cairn', 'bin', onWindows ? 'cairn.cmd' : 'cairn');
  if (!existsSync(launcher)) return {};
  const input = JSON.stringify({ cairn: 1, agent: '${agent}', ...fields });
  const options = { input, encoding: 'utf8', timeout: 60000, windowsHide: true, shell: onWindows };
  const { stdout } = spawnSync(onWindows ? \`"\${launcher}"\` : launcher, ['hook', event], options);
  try {
    return JSON.parse(stdout);
  } catch {
    return {};
  }
}
`;
