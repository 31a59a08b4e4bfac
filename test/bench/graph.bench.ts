import { graphIn } from '../support/editor/graph';
import { closeEditor, openWindow } from '../support/editor/open';
import type { Workbench } from '../support/editor/workbench';
import { writeHistory, type PointSketch } from '../support/history';
import { tempRepo } from '../support/repo';
import { build, packExtension } from '../../scripts/project';
import { median, type Benchmark } from './measure';

/**
 * From the click on the command until the frame after the first row is in the webview. It runs in the workbench's page,
 * since asking from outside takes longer than what is timed.
 */
const STOPWATCH = `void (window.firstRows = (async () => {
  let clickedAt;
  addEventListener('pointerup', () => (clickedAt = performance.now()), true);
  const hasRow = (page) =>
    page?.querySelector('.point-title') ||
    [...(page?.querySelectorAll('iframe') ?? [])].some((frame) => hasRow(frame.contentDocument));
  while (clickedAt === undefined || !hasRow(document)) await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return performance.now() - clickedAt;
})())`;

/** A screenful a frame, so that every row is drawn. The browser reports only the tasks that take over 50 ms. */
const SCROLL = `(async () => {
  const list = document.querySelector('[role=treegrid]');
  const worst = { task: 0, rows: 0 };
  new PerformanceObserver((tasks) => {
    for (const { duration } of tasks.getEntries()) worst.task = Math.max(worst.task, duration);
  }).observe({ type: 'longtask' });
  while (list.scrollTop + list.clientHeight < list.scrollHeight - 1) {
    list.scrollTop += list.clientHeight;
    await new Promise(requestAnimationFrame);
    worst.rows = Math.max(worst.rows, list.querySelectorAll('[role=row]').length);
  }
  await new Promise(requestIdleCallback);
  return worst;
})()`;

/** In each ten Points, two directions fork and join. */
const PARENTS_BACK = [[1], [1], [2], [2], [2], [2], [2], [2], [2], [2, 1]];
const sketch = (at: number): PointSketch => ({
  parents: at === 0 ? [] : PARENTS_BACK[at % 10].map((back) => at - back),
});

const inGraph = (workbench: Workbench, script: string) =>
  graphIn(workbench).list.evaluate((_, source) => (0, eval)(source), script);

async function openGraph(workbench: Workbench, points: number) {
  await workbench.page.evaluate(STOPWATCH);
  await workbench.runCommand('Cairn: Show Graph');
  await workbench.webview.getByText(`${points.toLocaleString('en')} Points`).waitFor();
  return workbench.page.evaluate<number>('firstRows');
}

export default {
  title: 'The graph in a real editor: 10,000 Points against 100, and against its limits',
  async *comparisons(_, rounds) {
    build();
    packExtension();
    const repo = tempRepo({ 'README.md': 'Reports\n' });
    const ids = await writeHistory(
      await repo.open(),
      Array.from({ length: 10_000 }, (_, at) => sketch(at)),
    );
    try {
      const workbench = await openWindow(repo.root);
      const times = { 100: [], 10_000: [] };
      for (let round = 0; round <= rounds; round++) {
        for (const points of [100, 10_000]) {
          await workbench.runCommand('View: Close All Editors');
          repo.git('update-ref', 'refs/points/heads/master', ids[points - 1]);
          const time = await openGraph(workbench, points);
          // The first round only fills caches.
          if (round > 0) times[points].push(time);
        }
      }
      yield { name: 'first rows', subject: median(times[10_000]), baseline: median(times[100]), target: 1.5 };
      const { task, rows } = await inGraph(workbench, SCROLL);
      yield { name: 'rows in the page', subject: rows, baseline: 199, target: 1, unit: 'rows' };
      yield { name: 'longest task over 50 ms, scrolling', subject: task, baseline: 50, target: 1 };
    } finally {
      await closeEditor();
    }
  },
} satisfies Benchmark;
