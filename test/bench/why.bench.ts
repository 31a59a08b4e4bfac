import { CAIRN_AUTHOR, importCommits, Mode } from '../../core/git/fast-import';
import { objectId } from '../../core/git/objects';
import { traceRewrites } from '../../core/points/trace';
import { lineHash } from '../../core/recording/changes';
import { writeHistory } from '../support/history';
import { tempRepo } from '../support/repo';
import { cairnIn, NODE_START } from './commands';
import type { Benchmark, Command } from './measure';

const TURNS = 1000;

/** Each turn adds two lines somewhere in one of the files, and is committed. A person edits before every tenth. */
async function history(paths: string[], startLines: number, traced = true) {
  const texts = new Map(
    paths.map((path) => [
      path,
      Array.from({ length: startLines }, (_, at) => `const start${at} = read('${path}', ${at});`),
    ]),
  );
  const content = (lines: string[]) => Buffer.from(`${lines.join('\n')}\n`);
  const repo = tempRepo(Object.fromEntries(paths.map((path) => [path, content(texts.get(path))])));
  const open = await repo.open();
  const turns = Array.from({ length: TURNS }, (_, turn) => {
    const path = paths[turn % paths.length];
    const lines = texts.get(path);
    if (turn % 10 === 0) lines.splice((turn * 31) % lines.length, 0, `// Checked up to ${turn}`);
    const [before, at] = [[...lines], (turn * 7919) % lines.length];
    const added = [`export const total${turn} = sum(rows, ${turn});`, `report.push(total${turn});`];
    lines.splice(at, 0, ...added);
    const [old, now] = [before, lines].map((each) => objectId(open, 'blob', content(each)));
    const file = { path, before: old, after: now, hunks: [[at, 0, at + 1, 2]], lines: added.map(lineHash) };
    const traces = traced ? traceRewrites([{ before, after: lines }]) : undefined;
    return { path, version: content(lines), changes: { baseline: old, files: [file], traces } };
  });
  const start = repo.git('rev-parse', 'HEAD');
  const base = repo.git('rev-parse', 'HEAD^{tree}');
  const commits = await importCommits(
    open,
    turns.map((_, at) => ({
      author: CAIRN_AUTHOR,
      time: new Date(at * 60_000),
      message: 'Add a total\n',
      parents: [at > 0 ? at - 1 : start],
      base,
      edits: turns
        .slice(Math.max(0, at + 1 - paths.length), at + 1)
        .map(({ path, version }) => ({ path, mode: Mode.file, read: () => version })),
    })),
  );
  repo.git('switch', '--quiet', '--create', 'work', commits.at(-1).id);
  await writeHistory(
    open,
    turns.map(({ changes }) => ({ manifest: { kind: 'turn', changes } })),
  );
  repo.git('gc', '--quiet');
  const gitBlame = paths.map((path): Command => ({ argv: ['git', 'blame', path], cwd: repo.root }));
  return { cairn: cairnIn(repo.root), gitBlame };
}

export default {
  title: "1,000 committed turns, against git blame of each file, plus Node's start where there is one file",
  async *comparisons() {
    const { cairn, gitBlame } = await history(['totals.js'], 1);
    const baseline = [...gitBlame, NODE_START];
    yield { name: 'blame of 2,000 lines', subject: cairn('blame', 'totals.js'), baseline, target: 2 };
    yield { name: 'why of one of them', subject: cairn('why', 'totals.js:1000'), baseline, target: 2 };
    const old = await history(['totals.js'], 1, false);
    yield { name: 'blame, Points of 0.1.0', subject: old.cairn('blame', 'totals.js'), baseline, target: 2 };
    const wide = await history(
      Array.from({ length: 100 }, (_, at) => `part${at}.js`),
      200,
    );
    yield { name: 'review of 100 files', subject: wide.cairn('review'), baseline: wide.gitBlame, target: 1 };
  },
} satisfies Benchmark;
