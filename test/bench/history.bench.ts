import { writeHistory } from '../support/history';
import { tempRepo } from '../support/repo';
import { cairnIn, NODE_START } from './commands';
import type { Benchmark, Command } from './measure';

export default {
  title: "10,000 Points, against Git's nearest command plus Node's start",
  async *comparisons() {
    const repo = tempRepo();
    await writeHistory(
      await repo.open(),
      Array.from({ length: 10_000 }, () => ({})),
    );
    const cairn = cairnIn(repo.root);
    const log = (...args: string[]): Command[] => [
      { argv: ['git', 'log', ...args, 'refs/points/heads/master'], cwd: repo.root },
      NODE_START,
    ];
    yield { name: 'log', subject: cairn('log'), baseline: log(), target: 3 };
    yield { name: 'log --json', subject: cairn('log', '--json'), baseline: log(), target: 3 };
    yield { name: 'log, first 100', subject: cairn('log', '-n', '100'), baseline: log('--date-order', '-100') };
    yield { name: 'search, no match', subject: cairn('search', 'absent'), baseline: log('-Sabsent') };
    yield { name: 'resume, briefing', subject: cairn('resume', '--peek'), baseline: log('--patch') };
  },
} satisfies Benchmark;
