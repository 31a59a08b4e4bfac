import path from 'node:path';
import * as vscode from 'vscode';
import { CairnError, hasCode } from '../../core/platform/errors';
import type { Cairn } from '../cairn';
import { openChanges } from '../graph/reader-files';
import { KINDS, writerOf } from '../points/appearance';
import { chooseRepository } from '../repositories/choose';
import { relativePath, rootedPath } from '../repositories/repositories';
import { notify } from '../ui/notifications';
import { withCancel } from '../ui/progress';
import { entry, pickOne } from '../ui/questions';
import { shortTime } from '../ui/text';
import { readerTarget } from './why';

/** Lists the turns that changed a file, newest first, and opens what the chosen one did to it. */
export async function showFileTurns(cairn: Cairn, uri = vscode.window.activeTextEditor?.document.uri): Promise<void> {
  if (uri?.scheme !== 'file') throw new CairnError('unknown-path', 'Open a file of the repository first.');
  const repository = await chooseRepository(cairn, uri);
  if (!repository) return;
  const { root } = repository;
  const [file, name] = [relativePath(repository, uri), path.basename(uri.fsPath)];
  const { rows } = await withCancel('Finding the turns', (signal) =>
    cairn.core.callWith({ signal }, 'readLog', root, { paths: [rootedPath(repository, file)], all: true }),
  );
  if (rows.length === 0) {
    notify('info', `No recorded turn changed ${name}.`);
    return;
  }
  const items = rows.map((row) => {
    const description = [
      row.undone && (row.undone.whole ? 'undone' : 'partly undone'),
      writerOf(row),
      shortTime(row.createdAt),
    ]
      .filter(Boolean)
      .join(' · ');
    return { ...entry(row.undone?.whole ? 'discard' : KINDS[row.kind].icon, row.title, description), id: row.id };
  });
  const title = cairn.repositories.title(`Turns That Changed ${name}`, root);
  const turn = await pickOne(items, { title, placeHolder: 'Choose a turn to see its diff', matchOnDescription: true });
  if (!turn) return;
  try {
    await openChanges({ cairn, repository }, turn.id, file);
  } catch (error) {
    if (!hasCode(error, 'files-missing')) throw error;
    const message = 'That turn has no diff: it was imported, or its files were pruned or never fetched.';
    notify('info', message, ['Open the Conversation', 'cairn.showGraph', readerTarget(root, turn.id)]);
  }
}
