import { isUnrecordedHome } from '../checkpoints/settings';
import type { Repo } from '../git/repo';
import type { Command } from '../platform/actions';
import { mayFollowGitBranch } from '../points/current';
import { logPoints } from '../points/log';
import { countUnimported } from '../recording/import';
import { latestWork } from '../recording/work';
import { gitHookScripts, gitHookStatus } from '../setup/git-hooks';
import { launchableAgents } from './launch';

// What set-up offers in a repository besides connecting the agents, and what it suggests afterwards.

export interface Offers {
  /** The folder that the Git hook would go in, and whether others may use that too. Null if it works already. */
  gitHook: { folder: string; shared: boolean } | null;
  /** Nobody has said yet whether context follows the Git branch. */
  follow: boolean;
  /** How many Sessions have no Point. */
  pastSessions: number;
}

export async function readOffers(repo: Repo, workspaceStorage?: string[]): Promise<Offers> {
  if (isUnrecordedHome(repo)) return { gitHook: null, follow: false, pastSessions: 0 };
  const [{ installed, problem, folder }, { shared }] = await Promise.all([gitHookStatus(repo), gitHookScripts(repo)]);
  return {
    gitHook: installed && problem === null ? null : { folder, shared },
    follow: mayFollowGitBranch(repo),
    pastSessions: await countUnimported(repo, workspaceStorage),
  };
}

/** Each has a `lead` that says what it is for. `path` is the PATH of the user's terminal. */
export async function thingsToTry(repo: Repo, path?: string): Promise<(Command & { lead: string })[]> {
  const [[point], work, agents] = await Promise.all([
    logPoints(repo, { limit: 1 }),
    latestWork(repo),
    launchableAgents(repo, path),
  ]);
  const found = agents.filter((each) => each.found);
  const { agent = 'AGENT' } = found.find((each) => each.agent !== work?.agent) ?? found[0] ?? {};
  const past: (Command & { lead: string })[] = [
    { action: 'search', text: 'WORDS', lead: 'Find an old prompt' },
    { action: 'why', lead: 'Ask which prompt wrote a line' },
  ];
  return [
    ...(point ? past : []),
    { action: 'check', lead: 'After your next turn, see that it was recorded' },
    { action: 'continue', agent, lead: 'Carry on in another agent, already briefed' },
  ];
}
