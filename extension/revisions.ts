import path from 'node:path';
import * as vscode from 'vscode';
import type { ChangeKind } from '../core/git/diff';
import { isObjectId } from '../core/git/objects';
import type { Cairn, Feature } from './cairn';
import { fileUri, type Repository } from './repositories/repositories';
import { explain } from './ui/advice';
import { logError } from './ui/notifications';

async function readFile({ core, repositories, log }: Cairn, uri: vscode.Uri): Promise<Uint8Array> {
  const revision = parseRevisionUri(uri);
  if (!revision) return Buffer.from(new URLSearchParams(uri.query).get('text') ?? '');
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

export const REVISION_SCHEME = 'cairn';

/** A file in a Checkpoint, a Point, a commit or a tree, given by id. */
export function revisionUri(repository: Repository, id: string, file: string): vscode.Uri {
  const query = new URLSearchParams({ root: repository.root, id, file }).toString();
  // The multi-file diff editor takes two sides with different paths for a rename.
  return fileUri(repository, file).with({ scheme: REVISION_SCHEME, query });
}

/** The multi-file diff editor drops a file that does not open as text, so such a side gives way to a sentence. */
const orStandIn = async (uri: vscode.Uri | undefined, side: Side): Promise<vscode.Uri | undefined> =>
  uri &&
  vscode.workspace.openTextDocument(uri).then(
    () => uri,
    () =>
      uri.with({
        scheme: REVISION_SCHEME,
        query: new URLSearchParams({ text: `${side.name}: not shown as text.` }).toString(),
      }),
  );

/** The side of a diff on which a file does not exist. */
export const absentUri = (file: string): vscode.Uri => vscode.Uri.from({ scheme: REVISION_SCHEME, path: `/${file}` });

/** Undefined for an `absentUri` or a stand-in. */
function parseRevisionUri(uri: vscode.Uri): { root: string; id: string; file: string } | undefined {
  const query = new URLSearchParams(uri.query);
  const id = query.get('id');
  // A tab that an earlier release left open has the file as its path.
  return id === null ? undefined : { root: query.get('root') ?? '', id, file: query.get('file') ?? uri.path.slice(1) };
}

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
    const resources = await Promise.all(
      sides.map(async ({ file, before, after }) => [
        fileUri(repository, file),
        await orStandIn(before, from),
        await orStandIn(after, to),
      ]),
    );
    await vscode.commands.executeCommand('vscode.changes', title, resources);
  }
}
