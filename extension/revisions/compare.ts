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

/** Opens stored files beside the working ones: one in the diff editor, several in the multi-file diff editor. */
export async function compareWithFiles(
  repository: Repository,
  stored: { id: string; name: string },
  changes: { path: string; change: ChangeKind }[],
): Promise<void> {
  const sides = changes.map(({ path: file, change }) => ({
    file,
    before: change === 'added' ? undefined : revisionUri(repository, stored.id, file),
    after: change === 'deleted' ? undefined : fileUri(repository, file),
  }));
  const title = `${stored.name} ↔ Working Tree`;
  const [only] = sides;
  if (only && sides.length === 1) {
    const { file, before = absentUri(file), after = absentUri(file) } = only;
    await vscode.commands.executeCommand('vscode.diff', before, after, `${path.posix.basename(file)} (${title})`);
  } else {
    const resources = sides.map(({ file, before, after }) => [fileUri(repository, file), before, after]);
    await vscode.commands.executeCommand('vscode.changes', title, resources);
  }
}
