import { parseManifest } from '../../core/points/manifest';
import { parseSavepoint } from '../../core/savepoints/format/parse';
import { lintSavepoint } from '../../core/savepoints/lint/lint';
import { manifestOf, MARKDOWN, TRANSCRIPTS } from '../faults/support/samples';
import { sample } from '../support/sample-savepoint';
import { writeTranscript } from '../support/transcripts/files';
import { readTranscript } from '../support/transcripts/read';
import type { Benchmark } from './measure';

/** Makes an input of `scale` times the small size, and returns the work to time. */
type Parser = (scale: number) => () => unknown;

const savepoint =
  (piece: string, after: string): Parser =>
  (scale) => {
    const text = sample({ [after]: `${after}${''.padEnd(20_000 * scale, piece)}.` });
    return () => lintSavepoint(parseSavepoint(text));
  };

const manifest: Parser = (scale) => {
  const text = JSON.stringify(manifestOf(1000 * scale));
  return () => parseManifest('id', text);
};

const transcript =
  (make: (typeof TRANSCRIPTS)[string]): Parser =>
  (scale) => {
    const { name, records } = make(300 * scale);
    const path = writeTranscript(name, records);
    return () => readTranscript(path);
  };

/** In processor time, and the least of several: these are short, and a busy machine would drown them. */
async function growth(name: string, parser: Parser, rounds: number) {
  const least = async (scale: number) => {
    const work = parser(scale);
    // Ten small runs make as much garbage as one large, so both sides pay for collecting it.
    const repeats = 10 / scale;
    const times = [];
    for (let round = 0; round < rounds; round++) {
      const before = process.cpuUsage();
      for (let run = 0; run < repeats; run++) await work();
      const { user, system } = process.cpuUsage(before);
      times.push((user + system) / 1000 / repeats);
    }
    // Below this the clock says little.
    return Math.max(1, Math.min(...times));
  };
  return { name, subject: await least(10), baseline: await least(1), target: 30 };
}

export default {
  title: 'parsing an input against a tenth of it, where linear time gives 10 and quadratic time 100',
  async *comparisons(_, rounds) {
    for (const field of ['- Goal: ', '- Project validation: passed: ', 'Files to inspect first: ', 'BLOCKERS: ']) {
      const all = [];
      for (const piece of MARKDOWN)
        all.push(
          await growth(
            `Savepoint, the worst after "${field}": ${JSON.stringify(piece)}`,
            savepoint(piece, field),
            rounds,
          ),
        );
      yield all.reduce((worst, next) => (next.subject / next.baseline > worst.subject / worst.baseline ? next : worst));
    }
    yield await growth('manifest', manifest, rounds);
    for (const [name, make] of Object.entries(TRANSCRIPTS)) yield await growth(name, transcript(make), rounds);
  },
} satisfies Benchmark;
