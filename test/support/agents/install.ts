import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Failure } from '../../../scripts/project';
import { condaPackage, findProgram, toolFolder } from '../../../scripts/programs';
import { AGENTS, type AgentCli } from './agents';

const prefixOf = ({ id, version }: AgentCli) => toolFolder(path.join('agents', `${id}-${version}`));

const nodeFor = ({ node }: AgentCli) =>
  node === undefined ? process.execPath : path.join(condaPackage('nodejs', node), 'bin', 'node');

/** The pinned copy, by its path. An agent on the PATH is the developer's own, and is never run. */
export function agentCommand(agent: AgentCli): string[] {
  const modules = path.join(prefixOf(agent), 'node_modules');
  return agent.command?.(modules) ?? [nodeFor(agent), path.join(modules, agent.package, agent.entry)];
}

export const installAgents = () => AGENTS.forEach(installAgent);

function installAgent(agent: AgentCli) {
  nodeFor(agent);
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
    throw new Failure(`npm could not install ${spec}.`, 'Its output above gives the cause.');
  }
  writeFileSync(finished, '');
}

/** A command that runs the rest of its arguments where only loopback can be reached, if the system allows that. */
export function loopbackOnly(): string[] | undefined {
  const [unshare, ip] = [findProgram('unshare'), findProgram('ip', '/usr/sbin/ip', '/sbin/ip')];
  if (!unshare || !ip) return undefined;
  const user = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  const args = [...user, '--net', 'sh', '-c', '"$0" link set lo up && exec "$@"', ip];
  return spawnSync(unshare, [...args, 'true']).status === 0 ? [unshare, ...args] : undefined;
}
