import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { CLI } from '../support/cli';
import { tempFolder } from '../support/environment';
import { writeHistory } from '../support/history';
import { tempRepo } from '../support/repo';
import { cairnIn } from './commands';
import type { Benchmark, Measurement } from './measure';

/** The share of the facts that each budget must give. */
const TARGETS = { 1000: 70, 2400: 88 };

const plain = (text: string) => text.replace(/[`*>]/g, '').toLowerCase().replace(/\s+/g, ' ').trim();

function* factsFound(folder: string, env: NodeJS.ProcessEnv): Generator<Measurement> {
  const sessions = readFileSync(join(folder, 'facts.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const shares = sessions.map(({ name, facts }) => {
    const [{ root: cwd }, transcript] = [tempRepo(), join(tempFolder(), 'session.jsonl')];
    const cairn = (...args: string[]) =>
      execFileSync(process.execPath, [CLI, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' });
    writeFileSync(transcript, gunzipSync(readFileSync(join(folder, `${name}.jsonl.gz`))));
    cairn('stash', '--session-file', transcript);
    return Object.keys(TARGETS).map((budget) => {
      const briefing = plain(cairn('resume', '--peek', '--budget', budget));
      return (
        facts.filter(({ evidence }) => evidence.some((words) => briefing.includes(plain(words)))).length / facts.length
      );
    });
  });
  for (const [at, [budget, target]] of Object.entries(TARGETS).entries()) {
    const found = (100 * shares.reduce((sum, each) => sum + each[at], 0)) / shares.length;
    yield {
      name: `facts missed at ${budget} tokens`,
      subject: 100 - found,
      baseline: 100 - target,
      target: 1,
      unit: '%',
    };
  }
}

async function resumeOf(points: number) {
  const repo = tempRepo();
  await writeHistory(
    await repo.open(),
    Array.from({ length: points }, () => ({})),
  );
  return cairnIn(repo.root)('resume', '--peek', '--budget', '2400');
}

export default {
  title: 'the facts that a briefing misses against those that it may, and its time at ten times the history',
  async *comparisons(env) {
    if (process.env.CAIRN_CORPUS) yield* factsFound(join(process.env.CAIRN_CORPUS, 'handoff'), env);
    else console.log('  The score needs CAIRN_CORPUS.');
    yield {
      name: '10,000 Points against 1,000',
      subject: await resumeOf(10_000),
      baseline: [await resumeOf(1000)],
      target: 1.3,
    };
  },
} satisfies Benchmark;
