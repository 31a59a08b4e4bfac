import { realpath } from 'node:fs/promises';
import { applySetup } from '../../core/setup/apply';
import { agentStatuses } from '../../core/setup/connections';
import { changeOf, shortPath } from '../../core/setup/describe';
import { gitHookStatus } from '../../core/setup/git-hooks';
import type { SetupAgent, SetupOptions } from '../../core/setup/model';
import { planSetup } from '../../core/setup/plan';
import { commandLine, isOnPath, LAUNCHES, prepareLaunch, type LaunchRequest } from '../../core/workflows/launch';
import type { OperationTable } from '../worker/protocol';

export const agentOperations = {
  async connections(repo) {
    const [agents, git] = await Promise.all([agentStatuses(repo), gitHookStatus(repo)]);
    return { agents, git };
  },
  async previewSetup(repo, options: SetupOptions) {
    const plan = await planSetup(repo, options);
    const named = <File extends { path: string }>(file: File) => ({ ...file, name: shortPath(plan, file.path) });
    const files = plan.files.map((file) => ({ ...named(file), change: changeOf(file) }));
    return { plan, files, skipped: plan.skipped.map(named) };
  },
  applySetup: (_, ...args: Parameters<typeof applySetup>) => applySetup(...args),
  launchableAgents: async (repo, path: string) =>
    (await agentStatuses(repo)).map(({ agent, connected, problem }) => ({
      agent,
      connected: connected && problem === null,
      found: isOnPath(agent, path),
      package: LAUNCHES[agent].package,
    })),
  prepareLaunch: async (repo, { savepoint, ...request }: LaunchRequest) =>
    prepareLaunch(repo, { ...request, savepoint: savepoint && (await realpath(savepoint)) }),
  agentCommandLine: (_, agent: SetupAgent, prompt: string) => commandLine(agent, prompt),
} satisfies OperationTable;
