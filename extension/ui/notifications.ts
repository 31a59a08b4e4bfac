import * as vscode from 'vscode';
import { type CairnError, toCairnError } from '../../core/platform/errors';
import { asCommand, buttonsOf, explain, SHOW_LOG, type Button } from './advice';
import { literal } from './text';

const SHOW = { info: 'showInformationMessage', warning: 'showWarningMessage', error: 'showErrorMessage' } as const;

/** Returns at once: a notification may never be answered. */
export function notify(severity: keyof typeof SHOW, message: string, ...actions: Button[]): void {
  const buttons = actions.map(([title, command, ...args]) => ({ title, command, args }));
  void vscode.window[SHOW[severity]](literal(message), ...buttons).then(
    (chosen) => chosen && vscode.commands.executeCommand(chosen.command, ...chosen.args),
  );
}

/** For work that nobody asked for, which shows its failure in place instead of in a notification. */
export function logError(log: vscode.LogOutputChannel, thrown: unknown): CairnError {
  const error = toCairnError(thrown);
  log.error(`${error.code}: ${explain(error)}`);
  if (error.code === 'unexpected' && thrown instanceof Error && thrown.stack) log.error(thrown.stack);
  return error;
}

export function showError(log: vscode.LogOutputChannel, thrown: unknown): void {
  const error = logError(log, thrown);
  notify('error', explain(error), ...buttonsOf(error), SHOW_LOG);
}

/** For what must stay until it is read, or has several lines. A dialog shows its text as text. */
export async function showDialog(severity: keyof typeof SHOW, message: string, detail: string, actions: Button[]) {
  const close = { title: 'Close', isCloseAffordance: true, command: undefined };
  const buttons = [...actions.map(asCommand), close];
  const chosen = await vscode.window[SHOW[severity]](message, { modal: true, detail }, ...buttons);
  if (chosen?.command !== undefined) await vscode.commands.executeCommand(chosen.command, ...chosen.arguments);
}
