import * as vscode from 'vscode';
import { shortId } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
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

/** The id of the Point, or of whatever else holds the stored file, that a tab shows. */
function shownIn({ input }: vscode.Tab, root: string): string | null {
  if (!(input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom)) return null;
  const query = new URLSearchParams(input.uri.query);
  return [POINT_SCHEME, REVISION_SCHEME].includes(input.uri.scheme) && query.get('root') === root
    ? query.get('id')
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
    showing((id) => replaced.has(id)),
    true,
  );
}
