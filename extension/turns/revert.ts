import * as vscode from 'vscode';
import { hasCode, type CairnError } from '../../core/platform/errors';
import { oneLine } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import { choosePoints, type PointTarget } from '../points/choose';
import { chooseRepository, type Target } from '../repositories/choose';
import { runRestore } from '../restore/flow';
import { listLines } from '../ui/dialogs';
import { entry } from '../ui/entries';
import { logError } from '../ui/notifications';

export async function revertTurn(cairn: Cairn, target: Target | PointTarget): Promise<void> {
  const [point] = await choosePoints(cairn, target, 'Revert Turn', { turns: true });
  const repository = point && (await chooseRepository(cairn, point));
  if (!repository) return;
  try {
    await runRestore(cairn, repository, {
      plan: () => cairn.core.call('planRevert', repository.root, point.id),
      words({ title, warnings }) {
        const turn = `"${oneLine(title, 60)}"`;
        return {
          title: `Revert ${turn}, and keep later edits`,
          confirm: 'Revert',
          done: `Reverted ${turn}`,
          nothing: `Nothing to revert: the files on disk have no change from ${turn}.`,
          outcome: 'Reverted',
          remarks: warnings.map((warning) => entry('warning', warning, '')),
        };
      },
    });
  } catch (error) {
    if (!hasCode(error, 'revert-conflict')) throw error;
    showConflicts(logError(cairn.log, error));
  }
}

/** A notification would run the files together in one line. */
function showConflicts({ message, hint = '' }: CairnError): void {
  const [summary = '', ...files] = message.split('\n').map((line) => line.trim());
  void vscode.window.showWarningMessage(summary, { modal: true, detail: `${listLines(files)}\n\n${hint}` });
}
