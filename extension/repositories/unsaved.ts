import * as vscode from 'vscode';
import { CairnError } from '../../core/platform/errors';
import { plural } from '../../core/platform/text';
import { listLines } from '../ui/questions';
import { hasUri, holds, relativePath, type Repository } from './repositories';

/** The repository's files with unsaved edits, in text editors, notebooks and custom editors alike. */
export function unsavedFiles(repository: Repository): vscode.Uri[] {
  const documents = [...vscode.workspace.textDocuments, ...vscode.workspace.notebookDocuments];
  // A tab that was restored in the background has no document yet.
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  const uris = [
    ...documents.filter(({ isDirty }) => isDirty).map(({ uri }) => uri),
    ...tabs.flatMap(({ isDirty, input }) => (isDirty && hasUri(input) ? [input.uri] : [])),
  ];
  return [...new Map(uris.filter((uri) => holds(repository, uri)).map((uri) => [uri.toString(), uri])).values()];
}

/** Cairn reads the disk, so this offers to save first. Gives the paths left unsaved, or undefined on Cancel. */
export const settleUnsavedEditors = (repository: Repository, what: string): Promise<string[] | undefined> =>
  offerToSave(repository, unsavedFiles(repository), `A ${what} holds the files as they are on disk.`);

export async function offerToSave(
  repository: Repository,
  files: vscode.Uri[],
  why: string,
): Promise<string[] | undefined> {
  const paths = files.map((uri) => relativePath(repository, uri));
  if (files.length === 0) return [];
  const choice = await vscode.window.showWarningMessage(
    `Save ${plural(files.length, 'edited file')} first?`,
    { modal: true, detail: `${why} Not saved yet:\n\n${listLines(paths)}` },
    'Save and Continue',
    'Continue Without Saving',
  );
  if (choice !== 'Save and Continue') return choice && paths;
  for (const uri of files) await saveIfEdited(repository, uri);
  return [];
}

export async function saveIfEdited(repository: Repository, uri: vscode.Uri): Promise<void> {
  const isIt = (other: vscode.Uri) => other.toString() === uri.toString();
  if (!unsavedFiles(repository).some(isIt)) return;
  const document = vscode.workspace.textDocuments.find((open) => open.isDirty && isIt(open.uri));
  if (await (document ? document.save() : vscode.workspace.save(uri))) return;
  throw new CairnError('not-saved', `${relativePath(repository, uri)} could not be saved.`, {
    hint: 'Save or revert it, then try again.',
  });
}
