import { stripVTControlCharacters } from 'node:util';
import * as vscode from 'vscode';
import { hasCode } from '../../core/platform/errors';
import { oneLine } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import { advise } from '../ui/advice';
import { logError, notify } from '../ui/notifications';
import { withStatus } from '../ui/progress';

const SHOWN_LINES = 12;

/** Runs an operation that commits. Undefined when Git or a hook refused, which the user has then been told. */
export async function runCommit<T>(cairn: Cairn, title: string, commit: () => Promise<T>): Promise<T | undefined> {
  try {
    return await withStatus(title, commit);
  } catch (error) {
    if (!hasCode(error, 'commit-rejected')) throw error;
    await showRefusal(cairn, error);
    return undefined;
  }
}

/** A notification would run a hook's lines together, so they go into a dialog. */
async function showRefusal({ log }: Cairn, thrown: unknown): Promise<void> {
  const error = logError(log, thrown);
  const [cause = '', ...words] = stripVTControlCharacters(error.message).split('\n');
  // A tool's verdict is at the end of what it prints.
  const last = words.slice(-SHOWN_LINES).map((line) => oneLine(line, 200));
  const detail = [...(words.length > SHOWN_LINES ? ['…'] : []), ...last, '', advise(error)].join('\n').trim();
  const [showLog, close] = [{ title: 'Show Log' }, { title: 'Close', isCloseAffordance: true }];
  if ((await vscode.window.showErrorMessage(cause, { modal: true, detail }, showLog, close)) === showLog) log.show();
}

export function announce(done: string, remarks: string[]): void {
  if (remarks.length > 0) notify('warning', `${done}. ${remarks.join(' ')}`);
  else vscode.window.setStatusBarMessage(`$(check) ${done}`, 4000);
}
