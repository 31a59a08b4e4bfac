/**
 * The start of an agent's plugin, as an ES module. It defines `cairn(event, fields)`, which runs one of Cairn's hooks with
 * a neutral payload and returns its reply. It waits, since an agent may exit without awaiting its plugins.
 * A plugin that must not wait starts `hookProcess(event, fields)` itself, and gives its output to `replyIn`.
 */
export const pluginPreamble = (agent: string): string => `import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

// Without Cairn, or when it fails, the agent goes on as if there were no plugin.
function hookProcess(event, fields) {
  const onWindows = process.platform === 'win32';
  const launcher = join(homedir(), '.cairn', 'bin', onWindows ? 'cairn.cmd' : 'cairn');
  if (!existsSync(launcher)) return undefined;
  const input = JSON.stringify({ cairn: 1, agent: '${agent}', ...fields });
  const options = { input, encoding: 'utf8', timeout: 60000, windowsHide: true, shell: onWindows };
  // Node prints a warning into the agent's screen if a shell is given separate arguments.
  if (onWindows) return { program: \`"\${launcher}" hook \${event}\`, args: [], options };
  return { program: launcher, args: ['hook', event], options };
}

function replyIn(output) {
  try {
    return JSON.parse(output) ?? {};
  } catch {
    return {};
  }
}

function cairn(event, fields) {
  const hook = hookProcess(event, fields);
  return hook ? replyIn(spawnSync(hook.program, hook.args, hook.options).stdout) : {};
}
`;
