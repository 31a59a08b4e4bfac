import type { Workbench } from './workbench';

/** The parts of the graph that is on show. A row is found by how its title starts. */
export function graphIn({ webview }: Workbench) {
  const list = webview.getByRole('treegrid', { name: 'Points' });
  const row = (start: string) => list.locator(`[role=row][aria-label^=${JSON.stringify(start)}]`);
  return {
    list,
    row,
    reader: webview.getByRole('region', { name: 'Reader' }),
    title: (start: string) => row(start).locator('.point-title'),
    titles: () => list.locator('.point-title').allInnerTexts(),
    selected: (start: string) => row(start).and(list.locator('[aria-selected=true]')),
  };
}
