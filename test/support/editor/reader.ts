import type { Locator } from 'playwright-core';
import { openWorkbench } from './open';

export type ReaderView = Awaited<ReturnType<typeof openReaderOn>>;

/** Opens a repository's graph, to work with the reader beside it. */
export async function openReaderOn(root: string) {
  const workbench = await openWorkbench(root);
  await workbench.runCommand('Cairn: Show Graph');
  const { webview } = workbench;
  const reader = webview.locator('.reader');
  const row = (title: string) => webview.getByRole('row').filter({ hasText: title }).first();
  return {
    workbench,
    reader,
    row,
    event: (line: number) => reader.locator(`[data-line="${line}"]`).first(),
    async select(title: string) {
      await row(title).click();
      await reader.getByRole('heading', { name: title, level: 2 }).waitFor();
    },
    async find(text: string) {
      await webview.locator('.find-box input').fill(text);
    },
    async isInView(target: Locator) {
      const [inner, outer] = [await target.boundingBox({ timeout: 2000 }), await reader.boundingBox()];
      return !!inner && !!outer && inner.y >= outer.y && inner.y < outer.y + outer.height;
    },
  };
}
