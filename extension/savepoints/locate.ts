import * as vscode from 'vscode';
import { CairnError, hasCode } from '../../core/platform/errors';
import { SAVEPOINT_FILE, SAVEPOINT_FOLDER } from '../../core/savepoints/format/fields';
import type { Blocker } from '../../core/savepoints/format/marker';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { fileUri, type Repository } from '../repositories/repositories';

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
  throw new CairnError('no-savepoint', `${repository.name} has no Savepoint yet.`);
}

/** Where core's next step is a flag of the command line. */
const EDITOR_WORDING: Record<string, string> = {
  'missing-goal': 'The goal is missing. Create the Savepoint again to give it.',
  'missing-current-state': 'The current state is missing. Create the Savepoint again to give it.',
  'missing-next-action': 'The next action is missing. Create the Savepoint again to give it.',
  'active-commands-not-asserted': 'A command may still be changing files. Once none is, refresh the Savepoint.',
  'validation-not-run-unknown':
    'Nothing shows whether the checks pass on these files. Run them in a terminal and create the Savepoint again, or choose Checks there to say why not.',
};

// A code can come from the file's marker, so it may be any word.
export const describeBlocker = ({ code, message }: Blocker): string =>
  (Object.hasOwn(EDITOR_WORDING, code) ? EDITOR_WORDING[code] : undefined) ?? message;
