import { CAIRN_AUTHOR, importCommits, Mode } from '../../core/git/fast-import';
import { objectId } from '../../core/git/objects';
import { lineHash } from '../../core/recording/changes';
import { writeHistory } from '../support/history';
import { tempRepo } from '../support/repo';
import { cairnIn, NODE_START } from './commands';
import type { Benchmark, Command } from './measure';

const TURNS = 1000;
const FILE = 'totals.js';

export default {
  title: "1,000 committed turns on one file, against git blame plus Node's start",
  async *comparisons() {
    const repo = tempRepo();
    const open = await repo.open();
    const lines = ['// Totals'];
    const content = () => Buffer.from(`${lines.join('\n')}\n`);
    const turns = Array.from({ length: TURNS }, (_, turn) => {
      // A person edits before every tenth turn, so that the versions on either side must be compared.
      if (turn % 10 === 0) lines.push(`// Checked up to ${turn}`);
      const before = objectId(open, 'blob', content());
      const [start, line] = [content(), `export const total${turn} = sum(rows, ${turn});`];
      const count = lines.push(line);
      const after = objectId(open, 'blob', content());
      const hunk: [number, number, number, number] = [count - 1, 0, count, 1];
      const change = { path: FILE, before, after, hunks: [hunk], lines: [lineHash(line)] };
      return { versions: turn % 10 === 0 ? [start, content()] : [content()], change };
    });
    const commits = await importCommits(
      open,
      turns
        .flatMap(({ versions }) => versions)
        .map((version, at) => ({
          author: CAIRN_AUTHOR,
          time: new Date(at * 60_000),
          message: 'Add a total\n',
          parents: at > 0 ? [at - 1] : [],
          edits: [{ path: FILE, mode: Mode.file, read: () => version }],
        })),
    );
    repo.git('reset', '--quiet', '--hard', commits.at(-1)!.id);
    await writeHistory(
      open,
      turns.map(({ change }) => ({
        manifest: { kind: 'turn', changes: { baseline: change.before, files: [change] } },
      })),
    );
    const baseline: Command[] = [{ argv: ['git', 'blame', FILE], cwd: repo.root }, NODE_START];
    const places = { "the oldest turn's line": 3, "the newest turn's line": lines.length, "a person's line": 2 };
    for (const [name, line] of Object.entries(places))
      yield { name, subject: cairnIn(repo.root)('why', `${FILE}:${line}`), baseline, target: 3 };
  },
} satisfies Benchmark;
