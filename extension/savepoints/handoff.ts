import * as vscode from 'vscode';
import { shortId } from '../../core/platform/text';
import { SAVEPOINT_FILE } from '../../core/savepoints/format/fields';
import type { Cairn } from '../cairn';
import type { PointTarget } from '../points/choose';
import { chooseRepository } from '../repositories/choose';
import { revisionUri } from '../revisions/uri';
import { chooseSavepoint, type SavepointTarget } from './locate';

export async function openSavepoint(cairn: Cairn, target: SavepointTarget): Promise<void> {
  const file = await chooseSavepoint(cairn, target);
  if (file) await vscode.commands.executeCommand('vscode.open', file.uri);
}

export async function copyHandoff(cairn: Cairn, target: SavepointTarget): Promise<void> {
  const file = await chooseSavepoint(cairn, target);
  if (!file) return;
  await vscode.env.clipboard.writeText(await cairn.core.call('handoffText', file.repository.root, file.uri.fsPath));
  vscode.window.setStatusBarMessage('$(check) Handoff copied', 4000);
}

/** Opens the Savepoint as a Point recorded it, whatever has been saved since. */
export async function openHandoff(cairn: Cairn, point: PointTarget) {
  const repository = await chooseRepository(cairn, point);
  if (!repository) return;
  const uri = revisionUri(repository, point.id, `savepoint/${SAVEPOINT_FILE}`);
  await vscode.commands.executeCommand('vscode.open', uri, {}, `${SAVEPOINT_FILE} (${shortId(point.id)})`);
}
