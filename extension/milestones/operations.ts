import { join } from 'node:path';
import { changeKind, treeEntries } from '../../core/git/diff';
import { resolveCommit, treeOf } from '../../core/git/objects';
import type { Repo } from '../../core/git/repo';
import { commitMilestone } from '../../core/milestones/commit/milestone';
import { listMilestones, showMilestone } from '../../core/milestones/history';
import { initMilestones } from '../../core/milestones/init';
import { hasOptedIn, type MilestoneMode } from '../../core/milestones/mode';
import { ownMode } from '../../core/milestones/policy';
import { planMilestoneRestore } from '../../core/milestones/restore';
import { revertMilestone } from '../../core/milestones/revert';
import { milestoneStatus } from '../../core/milestones/status';
import { lstatIfExists } from '../../core/platform/files';
import { listUnderWay } from '../../core/recording/under-way';
import type { OperationTable } from '../worker/protocol';

/** An editor that was started from an agent's shell inherits its variables, so the environment cannot tell. */
const PERSON = { by: 'person' } as const;

export const milestoneOperations = {
  hasOptedIn,
  ownMode,
  listMilestones,
  showMilestone,
  planMilestoneRestore,
  milestoneStatus: latestStatus,
  /** Without the tree, which every edit changes though no row does. */
  async readLatestTurn(repo) {
    const [status, head = null] = await Promise.all([latestStatus(repo), resolveCommit(repo, 'HEAD')]);
    const files = status.ready ? (await changesSinceHead(repo, status.paths)).files : [];
    return { ...status, tree: null, head, files };
  },
  changesSinceHead,
  settingsFile: (repo) => join(repo.commonDir, 'config'),
  setMilestoneMode: (repo, mode: MilestoneMode, shared: boolean) => initMilestones(repo, { mode, shared, ...PERSON }),
  commitMilestone: (repo, message: string, expectedTree: string) =>
    commitMilestone(repo, { message, expectedTree, ...PERSON }),
  revertMilestone: (repo, commit: string) => revertMilestone(repo, commit, PERSON),
} satisfies OperationTable;

async function latestStatus(repo: Repo) {
  const [status, spans] = await Promise.all([milestoneStatus(repo, PERSON), listUnderWay(repo)]);
  return { ...status, underWay: spans.some(({ id }) => id === status.session?.id) };
}

/** How each of these changed paths differs from HEAD. */
async function changesSinceHead(repo: Repo, paths: string[]) {
  const tree = await treeOf(repo, (await resolveCommit(repo, 'HEAD')) ?? null);
  const before = await treeEntries(repo, tree, paths);
  const kindOf = (path: string) => changeKind(before.get(path), lstatIfExists(join(repo.root, path)));
  return { tree, files: paths.map((path) => ({ path, change: kindOf(path) })) };
}
