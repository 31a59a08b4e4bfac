import { basename } from 'node:path';
import * as vscode from 'vscode';
import { CairnError } from '../../core/platform/errors';
import { shortId } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { relativePath } from '../repositories/repositories';
import { REVISION_SCHEME } from '../revisions';
import { explain } from '../ui/advice';
import { logError } from '../ui/notifications';
import { withCancel } from '../ui/progress';
import { choosePoints, isPointTarget, type PointTarget } from './choose';

const POINT_SCHEME = 'cairn-point';

const pointUri = ({ root, id }: PointTarget): vscode.Uri =>
  vscode.Uri.from({
    scheme: POINT_SCHEME,
    path: `/Point ${shortId(id)}.md`,
    query: new URLSearchParams({ root, id }).toString(),
  });

/** Serves each Point as read-only Markdown. Core quotes its text, so nothing in it becomes a link, an image or HTML. */
export const servePointDocuments = (cairn: Cairn): vscode.Disposable =>
  vscode.workspace.registerTextDocumentContentProvider(POINT_SCHEME, {
    async provideTextDocumentContent(uri) {
      const query = new URLSearchParams(uri.query);
      const root = query.get('root') ?? '';
      try {
        await chooseRepository(cairn, { root });
        const about = query.get('about');
        if (about !== null) return await briefingOn(cairn, root, about);
        return await withCancel('Reading the Point', (signal) =>
          cairn.core.callWith({ signal }, 'pointDocument', root, query.get('id') ?? ''),
        );
      } catch (error) {
        throw new Error(explain(logError(cairn.log, error)), { cause: error });
      }
    },
  });

export async function openPoint(cairn: Cairn, target: Target | PointTarget): Promise<void> {
  const [point] = await choosePoints(cairn, target, 'Open Point');
  if (!point) return;
  const editor = vscode.extensions.getExtension('vscode.markdown-language-features')
    ? 'vscode.markdown.preview.editor'
    : 'default';
  const preserveFocus = isPointTarget(target) && target.preserveFocus;
  await vscode.commands.executeCommand('vscode.openWith', pointUri(point), editor, { preview: true, preserveFocus });
}

async function briefingOn(cairn: Cairn, root: string, path: string): Promise<string> {
  const markdown = await withCancel('Writing the briefing', (signal) =>
    cairn.core.callWith({ signal }, 'briefingAbout', root, path),
  );
  return markdown || 'No recorded turn changed or discussed this, and no note is tied to it.';
}

/** Opens what the Points hold on a file or folder, as text that can be copied to an agent. */
export async function briefOnFile(cairn: Cairn, file = vscode.window.activeTextEditor?.document.uri): Promise<void> {
  if (file?.scheme !== 'file') throw new CairnError('unknown-path', 'Open a file of the repository first.');
  const repository = await chooseRepository(cairn, file);
  if (!repository) return;
  const path = relativePath(repository, file);
  if (path === '.') {
    throw new CairnError('unknown-path', 'Choose a file or a folder inside the repository.', {
      hint: 'For all of it, use Copy Briefing on a branch in the Points view.',
    });
  }
  // A bare word would be a topic.
  const about = `./${path}`;
  const { root } = repository;
  const replaced = String((await cairn.core.call('replacedPoints', root)).length);
  // The editor keeps a document for as long as it likes, so each request has its own.
  const query = new URLSearchParams({ root, about, replaced, at: String(Date.now()) }).toString();
  const uri = vscode.Uri.from({ scheme: POINT_SCHEME, path: `/Briefing on ${basename(file.fsPath)}.md`, query });
  await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside });
}

/** The id of the Point or stored file that a tab shows. A briefing may quote any, and counts the replaced ones instead. */
function shownIn({ input }: vscode.Tab, root: string): string | null {
  if (!(input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom)) return null;
  const query = new URLSearchParams(input.uri.query);
  return [POINT_SCHEME, REVISION_SCHEME].includes(input.uri.scheme) && query.get('root') === root
    ? (query.get('id') ?? query.get('replaced'))
    : null;
}

/** After `forget`, here or in a terminal, an open Point or Savepoint would go on showing what was forgotten. */
export async function closeReplacedPoints(cairn: Cairn, root: string): Promise<void> {
  const { tabGroups } = vscode.window;
  const showing = (test: (id: string) => boolean) =>
    tabGroups.all.flatMap(({ tabs }) => tabs).filter((tab) => test(shownIn(tab, root) ?? ''));
  if (showing((id) => id !== '').length === 0) return;
  const replaced = new Set(await cairn.core.call('replacedPoints', root));
  await tabGroups.close(
    showing((id) => replaced.has(id) || (/^\d{1,9}$/.test(id) && Number(id) < replaced.size)),
    true,
  );
}
