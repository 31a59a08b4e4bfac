import * as vscode from 'vscode';
import { hasCode, type CairnError } from '../../core/platform/errors';
import { oneLine, quotePath } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import { choosePoints, isPointTarget, type PointTarget } from '../points/choose';
import { chooseRepository, type Target } from '../repositories/choose';
import { fileUri, rootedPath } from '../repositories/repositories';
import { runRestore } from '../restore/flow';
import { advise, buttonsOf, type Button } from '../ui/advice';
import { logError, notify, showDialog } from '../ui/notifications';
import { entry, listLines, pickMany } from '../ui/questions';
import { byTitle } from './going-back';

/** `paths` are absolute. */
type RevertTarget = PointTarget & { paths?: string[]; merge?: boolean };

const CHOOSE_FILES = 'Choose Files…';
const REVERT_FILES = 'cairn.revertTurnFiles';

export async function revertTurn(cairn: Cairn, target: Target | RevertTarget): Promise<void> {
  const [point] = await choosePoints(cairn, target, 'Revert Turn', { turns: true });
  const repository = point && (await chooseRepository(cairn, point));
  if (!repository) return;
  const { root, id } = point;
  const { paths, merge }: Partial<RevertTarget> = isPointTarget(target) ? target : {};
  const chooseFiles = entry('checklist', CHOOSE_FILES, 'Revert only some of them', () =>
    vscode.commands.executeCommand(REVERT_FILES, point),
  );
  try {
    const result = await runRestore(cairn, repository, {
      plan: () => byTitle(cairn, root, cairn.core.call('planRevert', root, id, { paths, merge })),
      words({ title, warnings, steps }) {
        const turn = `${paths ? 'part of ' : ''}"${oneLine(title, 60)}"`;
        return {
          title: `Revert ${turn}, and keep later edits`,
          confirm: 'Revert',
          done: `Reverted ${turn}`,
          nothing: `Nothing to revert: the files on disk have no change from ${turn}.`,
          outcome: 'Reverted',
          remarks: [
            ...warnings.map((warning) => entry('warning', warning, '')),
            ...(steps.length > 1 ? [chooseFiles] : []),
          ],
        };
      },
    });
    for (const file of result?.conflicted ?? [])
      await vscode.window.showTextDocument(fileUri(repository, file), { preview: false });
  } catch (error) {
    if (!hasCode(error, 'revert-conflict', 'revert-uncaptured')) throw error;
    const hasOthers = hasCode(error, 'revert-conflict') && (await cairn.core.call('filesOfTurn', root, id)).length > 1;
    await showConflicts(logError(cairn.log, error), hasOthers ? [[CHOOSE_FILES, REVERT_FILES, point]] : []);
  }
}

export async function revertTurnFiles(cairn: Cairn, target: Target | PointTarget): Promise<void> {
  const title = 'Revert Files of Turn';
  const [point] = await choosePoints(cairn, target, title, { turns: true });
  const repository = point && (await chooseRepository(cairn, point));
  if (!repository) return;
  const files = await byTitle(cairn, point.root, cairn.core.call('filesOfTurn', point.root, point.id));
  if (files.length === 0) {
    notify('info', 'That turn changed no file.');
    return;
  }
  const chosen = await pickMany(
    files.map((file) => ({ ...entry('file', quotePath(file), ''), file })),
    { title: cairn.repositories.title(title, point.root), placeHolder: 'Choose the files to revert' },
  );
  if (chosen.length > 0)
    await revertTurn(cairn, { ...point, paths: chosen.map(({ file }) => rootedPath(repository, file)) });
}

/** A notification would run the files together in one line. */
function showConflicts(error: CairnError, more: Button[]): Promise<void> {
  const [summary = '', ...files] = error.message.split('\n').map((line) => line.trim());
  return showDialog('warning', summary, `${listLines(files)}\n\n${advise(error)}`, [...buttonsOf(error), ...more]);
}
