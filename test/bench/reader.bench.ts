import { closeEditor } from '../support/editor/open';
import { openReaderOn } from '../support/editor/reader';
import { reply, turn, writeHistory } from '../support/history';
import { tempRepo } from '../support/repo';
import { build, packExtension } from '../../scripts/project';
import { median, type Benchmark } from './measure';

const conversation = (events: number) =>
  Array.from({ length: events / 2 }, (_, at) => turn(at))
    .flat()
    .slice(0, events);

/** From the click on a row until the frame after the Point's events are in the page, and the longest frame meanwhile. */
const OPEN = `async (row, id) => {
  let [longest, last] = [0, performance.now()];
  const start = last;
  const frame = async () => {
    await new Promise(requestAnimationFrame);
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  };
  row.click();
  while (!document.querySelector('.reader[data-point="' + id + '"] article')) await frame();
  await frame();
  return { total: last - start, longest };
}`;

export default {
  title: 'opening a Point in the reader, in the editor, against one of 50 events',
  async *comparisons(_, rounds) {
    const costly = ['*a ', '[a](', '> ', '[redacted]'].map((text) => reply(text.repeat(1_000_000 / text.length)));
    const points = { Short: conversation(50), Long: conversation(5000), Costly: costly };
    const repo = tempRepo({ 'README.md': 'Hello\n' });
    const sketches = Object.entries(points).map(([title, events]) => ({ manifest: { title }, events }));
    const ids = await writeHistory(await repo.open(), sketches);
    build();
    packExtension();
    try {
      const { row } = await openReaderOn(repo.root);
      const samples: { total: number; longest: number }[][] = [[], [], []];
      // The first round only fills caches.
      for (let round = 0; round <= rounds; round++) {
        for (const [at, { manifest }] of sketches.entries()) {
          const sample = await row(manifest.title).evaluate(new Function(`return ${OPEN}`)(), ids[at]);
          if (round > 0) samples[at].push(sample as never);
        }
      }
      const of = (at: number, key: 'total' | 'longest') => median(samples[at].map((sample) => sample[key]));
      yield { name: '5,000 events', subject: of(1, 'total'), baseline: of(0, 'total'), target: 2 };
      yield { name: 'Longest frame, 4 MB of costly Markdown', subject: of(2, 'longest'), baseline: of(0, 'longest') };
    } finally {
      await closeEditor();
    }
  },
} satisfies Benchmark;
