import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { updateLauncher } from '../../core/setup/launcher';
import { partsOf } from '../../core/setup/parts';
import { CONNECTABLE } from '../../core/setup/settings';
import { tempFolder } from './environment';

export const PAYLOAD = '{"prompt":"it’s 商店"}';

/** Makes a home folder with an awkward name the current one. */
export function awkwardHome() {
  const home = join(tempFolder(), "O'Neil 山田");
  mkdirSync(home);
  return (process.env.HOME = process.env.USERPROFILE = home);
}

/** Points the launcher at a script in the home folder, which by default prints its arguments and its input. */
export async function installEcho(script = 'console.log(...process.argv.slice(2), fs.readFileSync(0, "utf8").trim())') {
  const cli = join(process.env.USERPROFILE, 'cli.js');
  writeFileSync(cli, `const fs = require('fs'); ${script}`);
  const installation = { node: process.execPath, cli, version: '1.0.0' };
  await updateLauncher(installation, { agents: true });
  return installation;
}

/** Every hook's line and MCP entry that set-up writes on a system. A line is named by its agent and its key. */
export function written(system, scope: 'user' | 'repo' = 'user') {
  const lines: { agent: string; key: string; hook: string; line: string }[] = [];
  const servers = new Map<string, string[]>();
  for (const { name: agent, setup } of CONNECTABLE) {
    for (const part of partsOf(setup, { scope, root: system.home }, system)) {
      if (!/(?:\.json|config\.toml)$/.test(part.path)) continue;
      const text = part.add(null, {});
      JSON.parse(part.path.endsWith('.json') ? text : JSON.stringify(parse(text)), (key, value) => {
        const hook = typeof value === 'string' && / hook (\w+)/.exec(value)?.[1];
        if (hook) lines.push({ agent, key, hook, line: value });
        if (key === 'cairn') servers.set(agent, [value.command, value.args ?? []].flat());
        return value;
      });
    }
  }
  return { lines, servers };
}
