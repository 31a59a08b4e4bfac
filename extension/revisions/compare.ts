import path from 'node:path';
import * as vscode from 'vscode';
import type { ChangeKind } from '../../core/git/diff';
import { fileUri, type Repository } from '../repositories/repositories';
import { absentUri, revisionUri } from './uri';

export const CHANGE_ICONS: Record<ChangeKind, string> = {
  added: 'diff-added',
  modified: 'diff-modified',
  deleted: 'diff-removed',
};

export interface Side {
  /** A commit or a tree. Null for the files on disk. */
  id: string | null;
  name: string;
}

export const WORKING_TREE: Side = { id: null, name: 'Working Tree' };

/** Opens one changed file in the diff editor, and several in the multi-file diff editor. */
export async function compareSides(
  repository: Repository,
  from: Side,
  to: Side,
  changes: { path: string; change: ChangeKind }[],
): Promise<void> {
  const uriIn = ({ id }: Side, file: string) => (id ? revisionUri(repository, id, file) : fileUri(repository, file));
  const sides = changes.map(({ path: file, change }) => ({
    file,
    before: change === 'added' ? undefined : uriIn(from, file),
    after: change === 'deleted' ? undefined : uriIn(to, file),
  }));
  const title = `${from.name} ↔ ${to.name}`;
  const [only] = sides;
  if (only && sides.length === 1) {
    const { file, before = absentUri(file), after = absentUri(file) } = only;
    const label = `${path.posix.basename(file)} (${title})`;
    // The keyboard stays in the list that opened it, to step through the files.
    await vscode.commands.executeCommand('vscode.diff', before, after, label, { preserveFocus: true });
  } else {
    const resources = sides.map(({ file, before, after }) => [fileUri(repository, file), before, after]);
    await vscode.commands.executeCommand('vscode.changes', title, resources);
  }
}
