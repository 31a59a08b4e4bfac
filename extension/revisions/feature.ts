import * as vscode from 'vscode';
import { isObjectId } from '../../core/git/objects';
import type { Cairn, Feature } from '../cairn';
import { explain, logError } from '../ui/notifications';
import { parseRevisionUri, REVISION_SCHEME } from './uri';

async function readFile({ core, repositories, log }: Cairn, uri: vscode.Uri): Promise<Uint8Array> {
  const revision = parseRevisionUri(uri);
  if (!revision) return new Uint8Array();
  // A link in any document can name such a URI, and must not aim Git at a folder that the user never opened.
  const known = (await repositories.list()).some(({ root }) => root === revision.root);
  if (!known || !isObjectId(revision.id)) throw vscode.FileSystemError.FileNotFound(uri);
  const content = await core.call('readFileAt', revision.root, revision.id, revision.file).catch((error: unknown) => {
    throw vscode.FileSystemError.Unavailable(explain(logError(log, error)));
  });
  if (!content) throw vscode.FileSystemError.FileNotFound(uri);
  return content;
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}

/** Serves stored files to the editors. They are named by object id, so they never change. */
export const revisions: Feature = (cairn) => {
  const never = () => new vscode.Disposable(() => undefined);
  const provider: vscode.FileSystemProvider = {
    onDidChangeFile: never,
    watch: never,
    // The editor asks whenever the window gains focus, so this must not start Git.
    stat: () => ({ type: vscode.FileType.File, ctime: 0, mtime: 0, size: 0 }),
    readFile: (uri) => readFile(cairn, uri),
    readDirectory: () => [],
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  return [
    vscode.workspace.registerFileSystemProvider(REVISION_SCHEME, provider, { isReadonly: true, isCaseSensitive: true }),
  ];
};
