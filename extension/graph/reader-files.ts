import path from 'node:path';
import * as vscode from 'vscode';
import { isObjectId } from '../../core/git/objects';
import { CairnError } from '../../core/platform/errors';
import { shortId } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import { chooseRepository } from '../repositories/choose';
import { fileUri } from '../repositories/repositories';
import { absentUri, compareSides } from '../revisions';
import { explain } from '../ui/advice';
import { logError } from '../ui/notifications';
import type { Page } from './page';

const BLOB_SCHEME = 'cairn-blob';

const gone = (what: string) => new CairnError('files-missing', `${what} pruned or never fetched.`);

export function blobUri(root: string, name: string, id: string): vscode.Uri {
  const query = new URLSearchParams({ root, id }).toString();
  return vscode.Uri.from({ scheme: BLOB_SCHEME, path: `/${name.replace(/^\/+/, '')}`, query });
}

/** Serves a side of a turn's change. A Point names it by blob id, since no tree need hold it. */
export const serveBlobs = (cairn: Cairn): vscode.Disposable =>
  vscode.workspace.registerTextDocumentContentProvider(BLOB_SCHEME, {
    async provideTextDocumentContent(uri) {
      const query = new URLSearchParams(uri.query);
      const [root, id] = [query.get('root') ?? '', query.get('id') ?? ''];
      try {
        await chooseRepository(cairn, { root });
        const text = isObjectId(id) ? await cairn.core.call('readBlobText', root, id) : undefined;
        if (text === undefined) throw gone('This file was');
        return text;
      } catch (error) {
        throw new Error(explain(logError(cairn.log, error)), { cause: error });
      }
    },
  });

/** Opens what a Point changed in one file, or in all. */
export async function openChanges(
  { cairn, repository }: Omit<Page, 'post'>,
  point: string,
  file?: string,
): Promise<void> {
  const { root } = repository;
  const side = (name: string, id: string | null) => (id === null ? undefined : blobUri(root, name, id));
  const sides = (await cairn.core.call('changedBlobs', root, point, file)).map(
    ({ path: name, before, after }) => [name, side(name, before), side(name, after)] as const,
  );
  const [first] = sides;
  if (!first) throw gone('The files of this Point were');
  const title = `Point ${shortId(point)}`;
  if (sides.length === 1) {
    const [name, before = absentUri(name), after = absentUri(name)] = first;
    await vscode.commands.executeCommand('vscode.diff', before, after, `${path.posix.basename(name)} (${title})`);
  } else {
    const resources = sides.map(([name, before, after]) => [fileUri(repository, name), before, after]);
    await vscode.commands.executeCommand('vscode.changes', title, resources);
  }
}

export async function openCommit({ cairn, repository }: Page, commit: string): Promise<void> {
  const found = await cairn.core.call('commitChanges', repository.root, commit);
  if (!found) throw gone(`Commit ${shortId(commit)} was`);
  const side = (id: string) => ({ id, name: shortId(id) });
  await compareSides(repository, side(found.parent), side(commit), found.changes);
}
