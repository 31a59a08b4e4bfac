import * as vscode from 'vscode';
import type { Blocker, FileLine } from '../../core/milestones/model';
import { POLICY_FILE } from '../../core/milestones/policy-file';
import { lstatIfExists } from '../../core/platform/files';
import type { Cairn } from '../cairn';
import { fileUri, type Repository } from '../repositories/repositories';

/** What a command needs of a blocker's row, or of the row of one of its places. */
export interface ChosenBlocker {
  repository: Repository;
  blocker: Blocker;
  place?: FileLine;
}

type Jump = (cairn: Cairn, chosen: ChosenBlocker) => Thenable<unknown>;

const { executeCommand } = vscode.commands;

const toSourceControl: Jump = () => executeCommand('workbench.view.scm');
const toMode: Jump = (_, { repository }) => executeCommand('cairn.chooseMilestoneMode', { repository });
const toExplorer: Jump = (_, { repository, blocker, place = blocker.places[0] }) =>
  executeCommand('revealInExplorer', fileUri(repository, place?.path ?? ''));

const toFile: Jump = (cairn, chosen) => {
  const { repository, blocker, place = blocker.places[0] } = chosen;
  const uri = place && fileUri(repository, place.path);
  // It may be a deletion, or a nested repository.
  if (!uri || !lstatIfExists(uri.fsPath)?.isFile()) return toSourceControl(cairn, chosen);
  const line = (place.line ?? 0) - 1;
  return executeCommand('vscode.open', uri, line < 0 ? {} : { selection: new vscode.Range(line, 0, line, 0) });
};

/** With no path, the policy itself changed, which the user confirms by choosing the mode. */
const toPolicy: Jump = async (cairn, chosen) => {
  const { repository, blocker } = chosen;
  if (blocker.places.length === 0) return toMode(cairn, chosen);
  const shared = fileUri(repository, POLICY_FILE);
  if (lstatIfExists(shared.fsPath)) return executeCommand('vscode.open', shared);
  return executeCommand('vscode.open', vscode.Uri.file(await cairn.core.call('settingsFile', repository.root)));
};

/** Core's sentences are too long for a side bar. `jump` is for the blocker's own row, and `toPlace` for its places. */
const BLOCKERS: Record<string, { title: string; jump: Jump; toPlace?: Jump }> = {
  'mode-off': { title: 'Switched off', jump: toPolicy },
  'invalid-policy': { title: 'Invalid policy', jump: toFile },
  'no-baseline': { title: 'No baseline', jump: () => executeCommand('cairn.agents.focus') },
  'no-changes': { title: 'No changes', jump: toSourceControl },
  'opted-out': { title: 'Told not to commit', jump: toSourceControl },
  'dirty-baseline': { title: 'Earlier changes', jump: toSourceControl },
  'head-moved': { title: 'HEAD moved', jump: toSourceControl },
  'staged-changes': { title: 'Staged changes', jump: toSourceControl, toPlace: toSourceControl },
  conflicts: { title: 'Conflicts', jump: toSourceControl },
  'git-operation': { title: 'Git is busy', jump: toSourceControl },
  'other-session-active': { title: 'Another Session', jump: () => executeCommand('cairn.points.focus') },
  'path-denied': { title: 'Against the policy', jump: toPolicy },
  secret: { title: 'Likely secret', jump: toFile },
  'large-file': { title: 'Large file', jump: toExplorer, toPlace: toExplorer },
  whitespace: { title: 'Whitespace', jump: toFile },
  'invalid-json': { title: 'Invalid JSON', jump: toFile },
  'invalid-python': { title: 'Invalid Python', jump: toFile },
  'validation-failed': { title: 'Tests failed', jump: () => executeCommand('workbench.action.terminal.focus') },
};

export const titleOf = ({ code }: Blocker): string => BLOCKERS[code]?.title ?? code;

export async function goToBlocker(cairn: Cairn, chosen: ChosenBlocker): Promise<void> {
  const { jump = toFile, toPlace = toFile } = BLOCKERS[chosen.blocker.code] ?? {};
  await (chosen.place ? toPlace : jump)(cairn, chosen);
}
