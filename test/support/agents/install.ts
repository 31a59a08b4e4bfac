import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { CairnError } from '../../../core/platform/errors';
import { toolFolder } from '../scripts/programs';
import type { AgentCli } from './cli';

const prefixOf = ({ id, version }: AgentCli) => toolFolder(path.join('agents', `${id}-${version}`));

/** The pinned copy, by its path. An agent on the PATH is the developer's own, and is never run. */
export function agentCommand(agent: AgentCli): string[] {
  const entry = path.join(prefixOf(agent), 'node_modules', agent.package, agent.entry);
  return [process.execPath, entry];
}

export function installAgent(agent: AgentCli) {
  const prefix = prefixOf(agent);
  const finished = path.join(prefix, '.installed');
  if (existsSync(finished)) return;

  const spec = `${agent.package}@${agent.version}`;
  console.error(`Installing ${spec} into ${prefix}…`);
  rmSync(prefix, { recursive: true, force: true });
  mkdirSync(prefix, { recursive: true });
  // Each agent's binary is an optional dependency, which its entry script finds without an install script.
  const command = `npm install --prefix . --ignore-scripts --include=optional --no-audit --no-fund ${spec}`;
  if (spawnSync(command, { cwd: prefix, shell: true, stdio: ['ignore', 2, 2] }).status !== 0) {
    throw new CairnError('npm-failed', `npm could not install ${spec}.`, { hint: 'Its output above gives the cause.' });
  }
  writeFileSync(finished, '');
}
