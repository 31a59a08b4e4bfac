import path from 'node:path';
import * as vscode from 'vscode';
import type { LineRange, ReviewedFile } from '../../core/workflows/review';
import type { Cairn } from '../cairn';
import { blobUri } from '../graph/reader-files';
import { chooseRepository } from '../repositories/choose';
import { fileUri } from '../repositories/repositories';
import { absentUri } from '../revisions';

export const OPEN_DIFF = '_cairn.review.openDiff';

export interface DiffTarget extends Pick<ReviewedFile, 'path' | 'before' | 'after'> {
  root: string;
  /** The working tree's blobs are not stored. */
  onDisk: boolean;
  lines: LineRange | undefined;
}

/** Opens a file's whole change in the review, with some of its lines selected. */
export async function openDiff(cairn: Cairn, target: DiffTarget): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return;
  const { root, path: file, before, after, onDisk, lines } = target;
  const stored = (id: string | null) => (id === null ? absentUri(file) : blobUri(root, file, id));
  const now = onDisk && after !== null ? fileUri(repository, file) : stored(after);
  const selection = lines && new vscode.Range(lines[0] - 1, 0, lines[1], 0);
  const title = `${path.posix.basename(file)} (Review)`;
  await vscode.commands.executeCommand('vscode.diff', stored(before), now, title, { selection, preserveFocus: true });
}
