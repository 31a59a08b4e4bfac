import * as vscode from 'vscode';
import { type CairnError, toCairnError } from '../../core/platform/errors';
import { editorHint } from './hints';
import { literal } from './text';

/** A button's title, and the command that it runs with its arguments. */
export type Action = [title: string, command: string, ...args: unknown[]];

export const SHOW_LOG: Action = ['Show Log', 'cairn.showLog'];

/** The next step after an error, by its code. */
const REMEDIES: Record<string, Action> = {
  'restricted-mode': ['Manage Workspace Trust', 'workbench.trust.manage'],
  'no-repository': ['Open Source Control', 'workbench.view.scm'],
  'no-remote': ['Add Remote', 'git.addRemote'],
  'no-point': ['Save Session', 'cairn.saveSession'],
  'no-turn': ['Connect Agents', 'cairn.connectAgents'],
  'no-point-files': ['Fetch Points', 'cairn.fetch'],
  'no-savepoint': ['Create Savepoint', 'cairn.createSavepoint'],
  'savepoint-exists': ['Create Savepoint', 'cairn.createSavepoint'],
  'no-checkpoint': ['Create Checkpoint', 'cairn.createCheckpoint'],
  'mode-off': ['Choose Mode', 'cairn.chooseMilestoneMode'],
  'milestone-blocked': ['Show Blockers', 'cairn.milestones.focus'],
  'dirty-tree': ['Open Source Control', 'workbench.view.scm'],
  'restore-incomplete': ['Undo Last Restore', 'cairn.undoRestore'],
  'not-last-restore': ['Show Checkpoints', 'workbench.view.extension.cairn'],
};

const SHOW = { info: 'showInformationMessage', warning: 'showWarningMessage', error: 'showErrorMessage' } as const;

/** Returns at once: a notification may never be answered. */
export function notify(severity: keyof typeof SHOW, message: string, ...actions: Action[]): void {
  const buttons = actions.map(([title, command, ...args]) => ({ title, command, args }));
  void vscode.window[SHOW[severity]](literal(message), ...buttons).then(
    (chosen) => chosen && vscode.commands.executeCommand(chosen.command, ...chosen.args),
  );
}

export const explain = ({ message, hint = '' }: CairnError): string => `${message} ${editorHint(hint)}`.trim();

/** For work that nobody asked for, which shows its failure in place instead of in a notification. */
export function logError(log: vscode.LogOutputChannel, thrown: unknown): CairnError {
  const error = toCairnError(thrown);
  log.error(`${error.code}: ${explain(error)}`);
  if (error.code === 'unexpected' && thrown instanceof Error && thrown.stack) log.error(thrown.stack);
  return error;
}

export function showError(log: vscode.LogOutputChannel, thrown: unknown): void {
  const error = logError(log, thrown);
  notify('error', explain(error), REMEDIES[error.code] ?? SHOW_LOG);
}
