import * as vscode from 'vscode';
import { cite } from '../../core/briefing/markdown';
import { oneLine, shortId } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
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

/** Opens a Point's text at one of its events, and selects `text` there. A rendered page has no selection to set. */
export async function openEvent(point: PointTarget, address: string, text: string): Promise<void> {
  const document = await vscode.workspace.openTextDocument(pointUri(point));
  const markdown = document.getText();
  // A Point cannot quote its own id, so this is the event's label.
  const label = Math.max(0, markdown.indexOf(cite(address)));
  const body = markdown.indexOf('\n', label);
  const match = new RegExp(oneLine(text).replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'), 'iu').exec(markdown.slice(body));
  const start = match ? body + match.index : label;
  const selection = new vscode.Range(document.positionAt(start), document.positionAt(start + (match?.[0].length ?? 0)));
  await vscode.window.showTextDocument(document, { selection });
}

/** After `forget`, an open Point would go on showing what was forgotten. */
export async function closePointDocuments(root: string): Promise<void> {
  const tabs = vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(({ input }) => {
      const uri =
        input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom ? input.uri : undefined;
      return uri?.scheme === POINT_SCHEME && new URLSearchParams(uri.query).get('root') === root;
    });
  await vscode.window.tabGroups.close(tabs);
}
