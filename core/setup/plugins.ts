import { homedir } from 'node:os';
import { findPrograms } from '../platform/programs';
import { connection } from './connections';
import { workingLauncher } from './launcher';
import { CONNECTABLE } from './settings';

// An agent's own command can install Cairn's plugin. Its hooks try the launcher, and then the PATH.

export const pluginFindsCairn = (): boolean => workingLauncher() !== undefined || findPrograms('cairn').length > 0;

/**
 * Whether set-up's hooks get every event of this agent, so that those of its plugin have nothing to do.
 * Those of a repository do not count: an agent that starts in a folder below may not load them.
 */
export async function isCoveredBySetup(agent: string): Promise<boolean> {
  const profile = CONNECTABLE.find(({ name }) => name === agent);
  if (!profile || !workingLauncher()?.agents) return false;
  const { connected, problem } = await connection(profile, { scope: 'user', root: homedir() });
  return connected && problem === undefined;
}
