import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Moment } from '../checkpoints/model';
import { toRepoPaths } from '../checkpoints/paths';
import type { RestorePlan } from '../checkpoints/restore/model';
import { planRequest, planUndo } from '../checkpoints/restore/plan';
import { requireFreeIndex } from '../checkpoints/restore/staging';
import { isSavepointPath, scanWorktree } from '../checkpoints/scan';
import { diffTrees, treeEntries } from '../git/diff';
import { committedAt, emptyTree, resolveCommit } from '../git/objects';
import type { Repo } from '../git/repo';
import { downloading, git, runGit } from '../git/run';
import { withTemporaryFolder } from '../git/scratch';
import { parseIndex } from '../git/status';
import type { Action } from '../platform/actions';
import { CairnError } from '../platform/errors';
import { quotePath, shortId } from '../platform/text';
import { restoreFiles } from '../recording/restore-files';
import { isAgent, turnToJudge, type Caller } from './caller';
import { settleAttempts, withCommitLock } from './commit/attempts';
import { commitExactly, givePoint, type Committed } from './commit/exact';
import { operationUnderWay } from './gates/repository';
import { requireCommit, showMilestone, type Milestone } from './history';
import { listPaths } from './model';
import { changedDuring, readPolicy } from './policy';

const treeMoment = (name: string, tree: string, head: string | null): Moment => ({
  name,
  tree,
  head,
  raw: [],
  skipped: [],
  index: [],
});

/** Plans bringing back paths as a commit has them, for `restoreFiles`. It refuses to replace uncommitted content. */
export async function planMilestoneRestore(repo: Repo, revision: string, given: string[]): Promise<RestorePlan> {
  if (given.length === 0) {
    throw new CairnError('invalid-argument', 'No path was given.', { next: { action: 'name-paths' } });
  }
  const [commit, paths] = [await requireCommit(repo, revision), toRepoPaths(repo, given)];
  const name = `commit ${shortId(commit)}`;
  for (const path of paths) {
    if (path !== '' && (await git(downloading(repo), ['ls-tree', commit, '--', path])) === '') {
      throw new CairnError('unknown-path', `There is no ${quotePath(path)} in ${name}.`, {
        next: { action: 'check-paths' },
      });
    }
  }
  const planned = await planRequest(repo, {
    source: treeMoment(name, commit, null),
    paths,
    description: `Before restoring from ${name}`,
  });
  // After the plan, so that an edit in between shows here, and a later one makes the plan stale.
  const scan = await scanWorktree(repo);
  const replaced = planned.steps.filter(({ found }) => found).map(({ path }) => path);
  const committed = await treeEntries(repo, scan.headTree, replaced);
  const changed = new Set(scan.entries.map(({ path }) => path));
  const modified = replaced.filter((path) => changed.has(path) || !committed.has(path));
  if (modified.length > 0) {
    throw new CairnError('modified-files', `Uncommitted changes would be lost in ${listPaths(modified)}.`, {
      hint: 'Commit or stash them first. Nothing was restored.',
    });
  }
  const source = {
    ...planned.request.source,
    head: scan.head ?? null,
    savedAt: new Date(await endOf(repo, commit)).toISOString(),
  };
  return { ...planned, request: { ...planned.request, source }, headChanged: false };
}

/** The end of the second in which a commit was made. */
const endOf = async (repo: Repo, commit: string | null) =>
  commit === null ? 0 : (await committedAt(repo, commit)) + 999;

export interface Reverted extends Committed {
  /** The milestone that `commit` takes back. */
  reverted: string;
  paths: string[];
}

const refusal = (code: string, cause: string, hint?: string, next?: Action) =>
  new CairnError(code, `${cause} Nothing was changed.`, { hint, next });

/** Makes the inverse commit of a milestone. It is worked out aside, so a conflict never reaches the files. */
export function revertMilestone(repo: Repo, revision: string, caller: Caller = {}): Promise<Reverted> {
  return withCommitLock(repo, async () => {
    await settleAttempts(repo);
    const milestone = await showMilestone(repo, revision);
    await requireRightToCommit(repo, caller);
    const { head, headTree, branch = null, hidden } = await cleanScan(repo, milestone);
    const name = shortId(milestone.commit);
    const tree = await inverseTree(repo, milestone, head);
    const paths = (await diffTrees(repo, headTree, tree)).map(({ path }) => path);
    if (paths.length === 0) throw refusal('no-changes', `${name} is taken back already.`, 'There is nothing to do.');

    const plan = await planRequest(repo, {
      source: treeMoment(`the revert of ${name}`, tree, head),
      exactly: { files: paths, index: [] },
      reverts: { after: await endOf(repo, milestone.parent), until: await endOf(repo, milestone.commit) },
      description: `Before reverting milestone "${milestone.subject}"`,
    });
    const inTheWay = [
      ...plan.kept.filter(({ reason }) => reason !== 'sparse').map(({ path }) => path),
      ...hidden.filter((path) => paths.includes(path)),
    ];
    if (inTheWay.length > 0)
      throw refusal('modified-files', `${listPaths(inTheWay)} cannot be replaced.`, 'Use `git revert`.');
    // The files come first, since commit hooks read them.
    await restoreFiles(repo, plan);
    const message = `Revert "${milestone.subject}"\n\nThis reverts commit ${milestone.commit}.\n`;
    const { commit, warnings } = await commitExactly(repo, { head, branch, tree }, message).catch(
      async (error: unknown) => {
        if ((await resolveCommit(repo, 'HEAD')) === head) await restoreFiles(repo, await planUndo(repo));
        throw error;
      },
    );
    return { commit, reverted: milestone.commit, paths, warnings: [...warnings, ...(await givePoint(repo))] };
  });
}

async function requireRightToCommit(repo: Repo, caller: Caller): Promise<void> {
  if (!(await isAgent(repo, caller))) return;
  const [policy, turn] = await Promise.all([readPolicy(repo), turnToJudge(repo, caller)]);
  if (policy.mode === 'smart' && turn && !turn.optedOut && !changedDuring(repo, policy, turn)) return;
  throw refusal('needs-person', 'An agent may not commit in this turn.', 'Ask the user.', {
    action: 'revert-milestone',
    byUser: true,
  });
}

async function cleanScan(repo: Repo, { commit }: Milestone) {
  requireFreeIndex(repo);
  const [scan, operation] = await Promise.all([scanWorktree(repo), operationUnderWay(repo)]);
  if (operation) throw refusal('git-operation', `A ${operation} is under way.`, 'Finish or abort it first.');
  const dirty = scan.entries
    .filter(({ path, code }) => !/^[.?]/.test(code) || !(scan.hidden.includes(path) || isSavepointPath(path)))
    .map(({ path }) => path);
  if (dirty.length > 0)
    throw refusal(
      'dirty-tree',
      `There are uncommitted changes in ${listPaths(dirty)}.`,
      'Commit or stash them first.',
      { action: 'git-status' },
    );
  const { head } = scan;
  if (!head || (await runGit(repo, ['merge-base', '--is-ancestor', commit, head], { allow: [1] })).code !== 0)
    throw refusal('not-in-history', `${shortId(commit)} is not in HEAD's history.`, undefined, {
      action: 'list-milestones',
    });
  return { ...scan, head };
}

/** `git merge-tree` can do this only from Git 2.40, so the merge runs in an empty working tree of its own. */
function inverseTree(repo: Repo, { commit, parent }: Milestone, head: string): Promise<string> {
  return withTemporaryFolder(async (folder) => {
    const root = join(folder, 'files');
    await mkdir(root);
    const env = { GIT_DIR: repo.gitDir, GIT_WORK_TREE: root, GIT_INDEX_FILE: join(folder, 'index') };
    const aside = downloading({ ...repo, root, env });
    const config = { 'core.sparseCheckout': 'false', 'submodule.recurse': 'false' };
    await git(aside, ['read-tree', head], { config });
    const args = ['merge-recursive', commit, '--', head, parent ?? emptyTree(repo)];
    if ((await runGit(aside, args, { config, allow: [1] })).code === 0) return git(aside, ['write-tree']);
    const unmerged = parseIndex(await git(aside, ['ls-files', '--unmerged', '-z'])).map(({ path }) => path);
    throw refusal(
      'revert-conflict',
      `Later commits conflict with taking back ${shortId(commit)}, in ${listPaths([...new Set(unmerged)])}.`,
      `Run \`git revert ${shortId(commit)}\` to resolve that by hand.`,
    );
  });
}
