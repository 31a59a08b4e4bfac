import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import type { Agent } from '../../core/agents/session';
import { diffCheckpoints, listFileVersions, showCheckpoint } from '../../core/checkpoints/compare';
import { createCheckpoint } from '../../core/checkpoints/create';
import { listWithRemoved, type ListedCheckpoint } from '../../core/checkpoints/find';
import { listOfRemovedWorktrees } from '../../core/checkpoints/ledger';
import { planRestore } from '../../core/checkpoints/restore/plan';
import { deleteCheckpoints, pruneCheckpoints } from '../../core/checkpoints/retention';
import { beginTests, finishTests } from '../../core/evidence/observe';
import { applyForget } from '../../core/forget/apply';
import { planForget } from '../../core/forget/plan';
import { changeKind, treeEntries } from '../../core/git/diff';
import { readFileAt, resolveCommit, treeOf } from '../../core/git/objects';
import { listRemotes } from '../../core/git/remotes';
import type { Repo } from '../../core/git/repo';
import { describeDependents } from '../../core/history/dependents';
import { planRevert } from '../../core/history/revert';
import { lastFailedRun } from '../../core/history/bisect/typed';
import { whyLine } from '../../core/history/blame';
import { findTurn } from '../../core/history/turns';
import { commitMilestone } from '../../core/milestones/commit/milestone';
import { listMilestones, showMilestone } from '../../core/milestones/history';
import { initMilestones } from '../../core/milestones/init';
import { hasOptedIn, type MilestoneMode } from '../../core/milestones/model';
import { ownMode } from '../../core/milestones/policy';
import { planMilestoneRestore, revertMilestone } from '../../core/milestones/revert';
import { milestoneStatus } from '../../core/milestones/status';
import { lstatIfExists } from '../../core/platform/files';
import { oneLine } from '../../core/platform/text';
import { createBranch, freeRef, listBranches, planBranchDeletion } from '../../core/points/branches';
import { followGitBranch } from '../../core/points/current';
import { addressOf, streamEvents } from '../../core/points/events';
import { requireFilesOfPoint } from '../../core/points/files';
import { readReplacements } from '../../core/points/forgotten';
import { readPointFile, readPoints } from '../../core/points/log';
import { changedPaths } from '../../core/points/manifest';
import { resolvePoint } from '../../core/points/names';
import { searchPoints, searchWithTitles } from '../../core/points/search';
import { withTitles } from '../../core/points/titles';
import { unrecordedTurn } from '../../core/recording/activity';
import { cancelResume, deleteBranch, nextSession, renameBranch } from '../../core/recording/binding';
import { importSessions } from '../../core/recording/import';
import { stash } from '../../core/recording/stash';
import { listUnderWay, underWayWarnings } from '../../core/recording/under-way';
import { restoreFiles } from '../../core/recording/restore-files';
import { listSessions } from '../../core/recording/unsaved';
import { savepointFor } from '../../core/savepoints/choose';
import { draftSavepoint } from '../../core/savepoints/draft';
import type { SavepointInput } from '../../core/savepoints/input';
import { refreshSavepoint, type RefreshOptions } from '../../core/savepoints/refresh';
import { saveSavepoint, type SaveOptions } from '../../core/savepoints/save';
import { handoffText } from '../../core/savepoints/text';
import { agentStatuses } from '../../core/setup/connections';
import { gitHookStatus, installGitHooks, uninstallGitHooks } from '../../core/setup/git-hooks';
import { workingLauncher } from '../../core/setup/launcher';
import { applySetup, changeOf, planSetup, shortPath } from '../../core/setup/plan';
import type { SetupOptions } from '../../core/setup/settings';
import { fetchPoints } from '../../core/sharing/fetch';
import { applyPush, planPush, type PushOptions, type PushPlan } from '../../core/sharing/push';
import { defaultRemote } from '../../core/sharing/remotes';
import { findPrivateFiles } from '../../core/sharing/scan';
import { blameWithNotes } from '../../core/workflows/blame-notes';
import { writeBriefing, writeBriefingAbout } from '../../core/workflows/briefing';
import { checkRecording } from '../../core/workflows/check';
import { comparePoints } from '../../core/workflows/compare-points';
import {
  commandLine,
  launchableAgents,
  prepareContinuation,
  prepareLaunch,
  type LaunchRequest,
} from '../../core/workflows/launch';
import { readLog } from '../../core/workflows/log';
import { addNote, listNotes } from '../../core/workflows/notes';
import { branchOverview, listPoints, locatePoint, readGraph, readHere } from '../../core/workflows/overview';
import { applyRewind, planRewind, resumeInNextSession, type RewindPlan } from '../../core/workflows/resume';
import { requireFreeFolder, resumeInWorktree } from '../../core/workflows/resume-worktree';
import { reviewRange } from '../../core/workflows/review';
import { renderReview } from '../../core/workflows/review-text';
import { applyUndo, planUndo } from '../../core/workflows/undo';
import { applyUninstall, planUninstall } from '../../core/workflows/uninstall';
import { readOffers, thingsToTry } from '../../core/workflows/welcome';
import { SAVEPOINT_IN_POINT } from '../../core/savepoints/record';
import { loadChosen } from '../../core/savepoints/verify';
import { pointDocument } from '../../core/workflows/reader/read';
import { readerOperations } from '../graph/reader-markdown';
import { bisectLine } from './bisect';
import type { OperationTable } from './protocol';

/** An editor that was started from an agent's shell inherits its variables, so the environment cannot tell. */
const PERSON = { by: 'person' } as const;

/** What the extension can ask of core. This runs on a worker thread, so it cannot import `vscode`. */
/** The view is for today's unsaved work. Older Sessions are for the import. */
const LISTED_SESSIONS = 50;

export const operations = {
  locateRepo: ({ root, gitDir, commonDir }) => ({ root, gitDir, commonDir }),
  ignoresAll: async (repo, files: string[]) => (await findPrivateFiles(repo, files)).length === files.length,

  // A tab can be reopened after its Point was replaced, and Git still holds what was forgotten.
  readFileAt: async (repo, id: string, file: string) =>
    readFileAt(repo, file === SAVEPOINT_IN_POINT ? (readReplacements(repo).get(id) ?? id) : id, file),

  planRestore,
  async planUndo(repo) {
    const plan = await planUndo(repo);
    return { ...plan, undoes: await titled(repo, plan.undoes) };
  },
  restoreFiles,
  applyUndo,
  underWayWarnings,

  draftSavepoint,
  saveSavepoint: (repo, input: SavepointInput, options: SaveOptions) =>
    saveSavepoint(repo, input, { ...options, role: 'user' }),
  refreshSavepoint: (repo, file: string | undefined, options?: RefreshOptions) =>
    refreshSavepoint(repo, file, { ...options, role: 'user' }),
  loadSavepoint: async (repo, file: string) => loadChosen(repo, await savepointFor(repo, file)),
  handoffText: async (repo, file: string) => handoffText((await savepointFor(repo, file)).document),
  // A file that cannot be read is opened all the same, to be mended.
  savepointHolder: async (repo, file: string) => (await savepointFor(repo, file).catch(() => undefined))?.heldBy,

  beginTests,
  finishTests,

  // An id that a command was given is resolved before it reaches Git: a link can hold any text.
  listBranches,
  branchOverview,
  readHere,
  listPoints,
  locatePoint,
  freeRef,
  createBranch,
  renameBranch,
  planBranchDeletion,
  deleteBranch,
  resumeInNextSession,
  nextSession,
  cancelResume,
  searchPoints,
  searchWithTitles,
  planForget,
  applyForget,
  readPoint: async (repo, id: string) => (await readPoints(repo, [await resolvePoint(repo, id)]))[0],
  pointDocument,
  replacedPoints: (repo) => Promise.resolve([...readReplacements(repo).keys()]),
  hasHandoff: async (repo, id: string) =>
    (await readPointFile(repo, await resolvePoint(repo, id), SAVEPOINT_IN_POINT)) !== undefined,
  briefingOf: async (repo, ids: string[]) =>
    writeBriefing(repo, await Promise.all(ids.map((id) => resolvePoint(repo, id)))),

  readGraph,
  comparePoints,
  ...readerOperations,

  stash,
  listSessions: (repo, workspaceStorage: string[]) => listSessions(repo, { workspaceStorage, limit: LISTED_SESSIONS }),
  importSessions: (repo, workspaceStorage: string[]) =>
    importSessions(repo, { workspaceStorage, onProgress: repo.onProgress }),

  listRemotes: async (repo) => ({ remotes: await listRemotes(repo), usual: defaultRemote(repo) }),
  planPush: (repo, options: PushOptions) => planPush(repo, { ...attended(repo), ...options }),
  applyPush: (repo, plan: PushPlan, verify: boolean) => applyPush(repo, plan, { ...attended(repo), verify }),
  fetchPoints: (repo, remote: string, join: boolean) => fetchPoints(repo, { ...attended(repo), remote, join }),

  withTitles,
  planRevert,
  filesOfTurn: async (repo, id: string) => [
    ...new Set((await findTurn(repo, id)).flatMap(({ manifest }) => changedPaths(manifest))),
  ],
  planRewind,
  applyRewind: (repo, plan: RewindPlan) => applyRewind(repo, plan, { next: true }),
  async requirePointFiles(repo, id: string) {
    await requireFilesOfPoint(repo, await resolvePoint(repo, id));
  },
  requireFreeFolder,
  resumeInWorktree,
  whyLine,
  blameWithNotes,
  readLog,
  reviewRange,
  reviewMarkdown: async (repo) => renderReview(await reviewRange(repo)),
  lastFailedRun,
  bisectLine,
  listStatements,
  addNote: (repo, request: Parameters<typeof addNote>[1]) => addNote(repo, { ...request, role: 'user' }),
  listNotes,
  briefingAbout: async (repo, about: string) => (await writeBriefingAbout(repo, about)).markdown,

  listWithRemoved: async (repo, limit?: number) =>
    Promise.all((await listWithRemoved(repo, limit)).map((checkpoint) => titled(repo, checkpoint))),
  listOfRemovedWorktrees,
  showCheckpoint,
  diffCheckpoints,
  listFileVersions,
  describeDependents,
  deleteCheckpoints,
  pruneCheckpoints,
  createCheckpoint: async (repo, description: string) => {
    const { checkpoint, skipped } = await createCheckpoint(repo, { kind: 'manual', description });
    return { checkpoint, skipped };
  },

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

  installGitHooks,
  uninstallGitHooks,

  async connections(repo) {
    const [agents, git] = await Promise.all([agentStatuses(repo), gitHookStatus(repo)]);
    return { agents, git, unrecorded: unrecordedTurn(repo) };
  },
  async previewSetup(repo, options: SetupOptions) {
    const plan = await planSetup(repo, options);
    const named = <File extends { path: string }>(file: File) => ({ ...file, name: shortPath(plan, file.path) });
    const files = plan.files.map((file) => ({ ...named(file), change: changeOf(file) }));
    // Hooks that are there already, as from a clone, begin to record with the launcher.
    const wakes = !plan.remove && files.length === 0 && !workingLauncher()?.agents;
    return { plan, files, skipped: plan.skipped.map(named), wakes };
  },
  applySetup: (_, ...args: Parameters<typeof applySetup>) => applySetup(...args),
  followGitBranch,
  readOffers,
  thingsToTry,
  checkRecording,
  planUninstall,
  applyUninstall,
  launchableAgents,
  prepareContinuation,
  prepareLaunch: async (repo, { savepoint, ...request }: LaunchRequest) =>
    prepareLaunch(repo, { ...request, savepoint: savepoint && (await realpath(savepoint)) }),
  agentCommandLine: (_, agent: Agent, prompt: string) => commandLine(agent, prompt),
} satisfies OperationTable;

type Operations = typeof operations;
export type OperationName = keyof Operations;
export type ArgumentsOf<Name extends OperationName> =
  Parameters<Operations[Name]> extends [unknown, ...infer Rest] ? Rest : [];
export type ResultOf<Name extends OperationName> = Awaited<ReturnType<Operations[Name]>>;

// As at a terminal, the user may be typing a password and can cancel, so silence is no reason to give up.
const attended = ({ signal }: Repo) => ({ signal, terminal: true });

const titled = async (repo: Repo, checkpoint: ListedCheckpoint): Promise<ListedCheckpoint> =>
  checkpoint.kind === 'safety'
    ? { ...checkpoint, description: await withTitles(repo, checkpoint.description) }
    : checkpoint;

/** What was said in a Point, without its tool calls, which can run to many thousands. */
async function listStatements(repo: Repo, name: string) {
  const said = [];
  for await (const { id, events } of streamEvents(repo, [await resolvePoint(repo, name)])) {
    for (const [index, { role, tool, text }] of events.entries()) {
      const spoken = !tool && role !== 'tool' && text.trim() !== '';
      if (spoken) said.push({ address: addressOf(id, index), role, text: oneLine(text, 300) });
    }
  }
  return said;
}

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
