import * as vscode from 'vscode';
import type { Repository } from '../repositories/repositories';

export const REVISION_SCHEME = 'cairn';

/** A file in a Checkpoint, a Point, a commit or a tree, given by id. */
export function revisionUri(repository: Repository, id: string, file: string): vscode.Uri {
  const query = new URLSearchParams({ root: repository.root, id }).toString();
  return vscode.Uri.from({ scheme: REVISION_SCHEME, path: `/${file}`, query });
}

/** The side of a diff on which a file does not exist. */
export const absentUri = (file: string): vscode.Uri => vscode.Uri.from({ scheme: REVISION_SCHEME, path: `/${file}` });

/** Undefined for an `absentUri`. */
export function parseRevisionUri(uri: vscode.Uri): { root: string; id: string; file: string } | undefined {
  if (!uri.query) return undefined;
  const query = new URLSearchParams(uri.query);
  return { root: query.get('root') ?? '', id: query.get('id') ?? '', file: uri.path.slice(1) };
}
