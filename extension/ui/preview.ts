import * as vscode from 'vscode';
import { entry, type Entry } from './questions';

type PreviewEntry = Entry & { opensDiff?: boolean };

export const diffEntry = (...row: Parameters<typeof entry>): PreviewEntry => ({ ...entry(...row), opensDiff: true });

/**
 * Lists what is about to happen, under a first row that gives the answer. It stays open while the user reads a diff,
 * folded so as not to cover it. True when they agree.
 */
export function showPreview(
  title: string,
  placeholder: string,
  list: (answer: (agreed: boolean) => void) => PreviewEntry[],
): Promise<boolean> {
  const picker = vscode.window.createQuickPick<PreviewEntry>();
  Object.assign(picker, { title, placeholder, ignoreFocusOut: true });
  return new Promise<boolean>((resolve, reject) => {
    const all = list(resolve);
    const show = (items: PreviewEntry[], active: PreviewEntry) =>
      Object.assign(picker, { value: '', items, activeItems: [active] });
    const fold = (from: PreviewEntry) => {
      const back = entry('list-flat', 'Back to the List', '', () => show(all, from));
      // A second Enter must not agree.
      show([...all.slice(0, 1), back], back);
    };
    picker.items = all;
    picker.onDidAccept(() => {
      const [chosen] = picker.selectedItems;
      if (chosen?.opensDiff) fold(chosen);
      Promise.resolve(chosen?.choose?.()).catch(reject);
    });
    picker.onDidHide(() => resolve(false));
    picker.show();
  }).finally(() => picker.dispose());
}
