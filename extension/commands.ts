import * as vscode from 'vscode';
import { checkRecording } from './agents/check';
import { connectAgents, disconnectAgents } from './agents/connect';
import { installGitHooks, uninstallGitHooks } from './agents/launcher';
import { continueIn, resumeIn, resumeSavepointIn } from './agents/resume';
import { uninstall } from './agents/uninstall';
import { toggleAgentBlame } from './blame/feature';
import { compareCheckpoints, compareWithWorkingTree, openCheckpointChange } from './checkpoints/compare';
import { createCheckpoint } from './checkpoints/create';
import { deleteCheckpoint, pruneCheckpoints } from './checkpoints/remove';
import { restoreCheckpoint, restoreCheckpointFile, restoreFileVersion } from './checkpoints/restore';
import type { ChosenCheckpoint } from './checkpoints/rows';
import { comparePoints } from './graph/compare';
import { showGraph } from './graph/panels';
import { goToBlocker } from './milestones/blockers';
import { commitMilestone, reviewTurn } from './milestones/commit';
import { restoreFromMilestone, revertMilestone, showMilestone } from './milestones/history';
import { chooseMode } from './milestones/mode';
import { createBranch, deleteBranch, renameBranch } from './points/branches';
import type { PointTarget } from './points/choose';
import { briefOnFile, openPoint } from './points/document';
import { forget } from './points/forget';
import { cancelResume, continueFromPoints, copyBriefing } from './points/resume';
import { searchPoints } from './points/search';
import { undoRestore } from './restore/flow';
import { closeReview, copyReview, reviewBranch } from './review/feature';
import { copyHandoff, loadSavepoint, openHandoff, openSavepoint, restoreSavepointFiles } from './savepoints/load';
import { createSavepoint, refreshSavepoint } from './savepoints/save';
import { importSessions } from './sessions/import';
import { saveSession } from './sessions/save';
import { fetchPoints } from './sharing/fetch';
import { pushBranch, pushWithFiles } from './sharing/push';
import { findBreakingTurn } from './turns/bisect';
import { resumeInWorktree, rewind } from './turns/going-back';
import { showFileTurns } from './turns/of-file';
import { revertTurn, revertTurnFiles } from './turns/revert';
import { whyLine } from './turns/why';
import { openWalkthrough } from './walkthrough';
import { hasCode } from '../core/platform/errors';
import type { Cairn, Feature } from './cairn';
import { addNote, replaceNote } from './points/notes';
import { showError } from './ui/notifications';
import { withStatus } from './ui/progress';
import { viewsDrawn } from './ui/tree';

/** Handlers by command id. A handler only throws: the error becomes a notification. */
const HANDLERS: Record<`cairn.${string}`, (cairn: Cairn, ...args: never[]) => unknown> = {
  'cairn.refresh': ({ repositories }) => withStatus('Refreshing', () => repositories.discover().then(viewsDrawn)),
  'cairn.showLog': ({ log }) => log.show(),

  'cairn.undoRestore': undoRestore,

  'cairn.createSavepoint': createSavepoint,
  'cairn.refreshSavepoint': refreshSavepoint,
  'cairn.loadSavepoint': loadSavepoint,
  'cairn.restoreSavepointFiles': restoreSavepointFiles,
  'cairn.openSavepoint': openSavepoint,
  'cairn.copyHandoff': copyHandoff,
  'cairn.openHandoff': openHandoff,

  'cairn.openPoint': openPoint,
  'cairn.copyBriefing': copyBriefing,
  'cairn.continueFromPoints': continueFromPoints,
  'cairn.cancelResume': cancelResume,
  'cairn.createBranch': createBranch,
  'cairn.renameBranch': renameBranch,
  'cairn.deleteBranch': deleteBranch,
  'cairn.forget': forget,
  'cairn.forgetPoint': forget,
  'cairn.forgetEvent': forget,
  'cairn.searchPoints': searchPoints,
  'cairn.copyPointId': (_, { id }: PointTarget) => vscode.env.clipboard.writeText(id),
  'cairn.copyAddress': (_, { address }: { address: string }) => vscode.env.clipboard.writeText(address),

  'cairn.showGraph': showGraph,
  'cairn.comparePoints': comparePoints,

  'cairn.saveSession': saveSession,
  'cairn.importSessions': importSessions,

  'cairn.push': pushBranch,
  'cairn.pushWithFiles': pushWithFiles,
  'cairn.fetch': fetchPoints,

  'cairn.revertTurn': revertTurn,
  'cairn.revertTurnFiles': revertTurnFiles,
  'cairn.findBreakingTurn': findBreakingTurn,
  'cairn.rewind': rewind,
  'cairn.resumeInWorktree': resumeInWorktree,
  'cairn.whyLine': whyLine,
  'cairn.addNote': addNote,
  'cairn.replaceNote': replaceNote,
  'cairn.briefOnFile': briefOnFile,

  'cairn.toggleAgentBlame': toggleAgentBlame,
  'cairn.showFileTurns': showFileTurns,
  'cairn.reviewBranch': reviewBranch,
  'cairn.copyReview': copyReview,
  'cairn.closeReview': closeReview,

  'cairn.createCheckpoint': createCheckpoint,
  'cairn.openCheckpointChange': openCheckpointChange,
  'cairn.compareWithWorkingTree': compareWithWorkingTree,
  'cairn.compareCheckpoints': compareCheckpoints,
  'cairn.restoreCheckpoint': restoreCheckpoint,
  'cairn.restoreCheckpointFile': restoreCheckpointFile,
  'cairn.restoreFileVersion': restoreFileVersion,
  'cairn.deleteCheckpoint': deleteCheckpoint,
  'cairn.pruneCheckpoints': pruneCheckpoints,
  'cairn.copyCheckpointId': (_, { checkpoint }: ChosenCheckpoint) => vscode.env.clipboard.writeText(checkpoint.id),

  'cairn.chooseMilestoneMode': chooseMode,
  'cairn.reviewTurn': reviewTurn,
  'cairn.goToBlocker': goToBlocker,
  'cairn.commitMilestone': commitMilestone,
  'cairn.showMilestone': showMilestone,
  'cairn.restoreFromMilestone': restoreFromMilestone,
  'cairn.revertMilestone': revertMilestone,

  'cairn.installGitHooks': installGitHooks,
  'cairn.uninstallGitHooks': uninstallGitHooks,

  'cairn.connectAgents': connectAgents,
  'cairn.disconnectAgents': disconnectAgents,
  'cairn.checkRecording': checkRecording,
  'cairn.uninstall': uninstall,
  'cairn.continueIn': continueIn,
  'cairn.resumeIn': resumeIn,
  'cairn.resumeSavepointIn': resumeSavepointIn,

  'cairn.openWalkthrough': openWalkthrough,
};

export const commands: Feature = (cairn) =>
  Object.entries(HANDLERS).map(([id, handler]) =>
    vscode.commands.registerCommand(id, async (...args: never[]) => {
      try {
        await handler(cairn, ...args);
      } catch (error) {
        if (!hasCode(error, 'cancelled')) showError(cairn.log, error);
      }
    }),
  );
