import * as vscode from 'vscode';
import { hasCode } from '../../core/platform/errors';
import { SAVEPOINT_FILE, SAVEPOINT_FOLDER } from '../../core/savepoints/format/fields';
import type { Blocker } from '../../core/savepoints/format/marker';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { fileUri, type Repository } from '../repositories/repositories';
import { buttonsFor, refusal, type Button } from '../ui/advice';

export interface SavepointFile {
  repository: Repository;
  uri: vscode.Uri;
}

/** The language server's quick fixes name the file by a URI string. */
export type SavepointTarget = Target | string;

export const savepointUri = (repository: Repository): vscode.Uri =>
  fileUri(repository, `${SAVEPOINT_FOLDER}/${SAVEPOINT_FILE}`);

export async function hasSavepoint(repository: Repository): Promise<boolean> {
  try {
    await vscode.workspace.fs.stat(savepointUri(repository));
    return true;
  } catch (error) {
    if (hasCode(error, 'FileNotFound', 'FileNotADirectory')) return false;
    throw error;
  }
}

/** The Savepoint that a command is about: the one it was run on, else the repository's own. */
export async function chooseSavepoint(cairn: Cairn, target: SavepointTarget): Promise<SavepointFile | undefined> {
  const named = typeof target === 'string' ? vscode.Uri.parse(target, true) : target;
  const repository = await chooseRepository(cairn, named);
  if (!repository) return undefined;
  if (named instanceof vscode.Uri) return { repository, uri: named };
  if (await hasSavepoint(repository)) return { repository, uri: savepointUri(repository) };
  throw refusal(repository.root, 'no-savepoint', `${repository.name} has no Savepoint yet.`, { action: 'save' });
}

/** The buttons act on the repository's own Savepoint, so one that is kept elsewhere gets none. */
export const remediesFor = ({ repository, uri }: SavepointFile, blocker: Blocker): Button[] =>
  uri.fsPath === savepointUri(repository).fsPath ? buttonsFor(blocker, repository.root) : [];
