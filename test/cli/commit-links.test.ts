import assert from 'node:assert/strict';
import { relinkCommits } from '../../core/points/links';
import { cairn, cairnJson } from '../support/cli';
import { writeHistory } from '../support/history';
import { tempRepo } from '../support/repo';

describe("a commit Point's commit", () => {
  it('is shown as amended by log, show and resume, and as unlinked once dropped', async () => {
    const repo = tempRepo({ 'app.ts': 'one' });
    repo.commit({ 'app.ts': 'two' });
    const [opened, first] = [await repo.open(), repo.git('rev-parse', 'HEAD')];
    const [id] = await writeHistory(opened, [{ manifest: { kind: 'commit', git: { commit: first } } }]);
    repo.git('commit', '--amend', '-m', 'Better words');
    const commit = repo.git('rev-parse', 'HEAD');
    await relinkCommits(opened, [[first, commit]]);

    for (const linked of [true, false]) {
      const [row] = cairnJson(repo, ['log', id]);
      assert.deepEqual([row.commit, row.linked], [commit, linked]);
      assert.deepEqual(cairnJson(repo, ['show', id]).link, { commit, linked });
      for (const args of [['log'], ['show'], ['resume', '--peek']]) {
        const { stdout } = cairn(repo, [...args, id]);
        assert.deepEqual([stdout.includes(commit.slice(0, 8)), stdout.includes('unlinked')], [true, !linked]);
      }
      if (linked) repo.git('reset', '--hard', 'HEAD~');
    }
  });
});
