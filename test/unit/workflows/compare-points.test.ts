import assert from 'node:assert/strict';
import { comparePoints } from '../../../core/workflows/compare-points';
import { publishedProject, saveWith } from '../../support/carried';
import { writeHistory } from '../../support/history';
import { tempRepo } from '../../support/repo';
import { fetch, push } from '../../support/team';

describe('comparing the files of two Points', () => {
  let repo, points;
  before(async () => {
    const shop = tempRepo({ 'a.txt': 'one\n' });
    const commit = shop.git('rev-parse', 'HEAD');
    shop.write({ 'a.txt': 'two\n' });
    const edited = await shop.checkpoint();
    shop.write({ 'b.txt': 'new\n' });
    const added = await shop.checkpoint();
    const gone = '1'.repeat(commit.length);
    const cited = [
      { commit, checkpoint: gone },
      { checkpoint: edited.id },
      { checkpoint: added.id },
      { checkpoint: gone },
      {},
    ];
    repo = await shop.open();
    points = await writeHistory(
      repo,
      cited.map((git) => ({ manifest: { git } })),
    );
  });
  const compare = (...positions) =>
    comparePoints(
      repo,
      positions.map((position) => points[position]),
    );

  it('puts the older on the left, whichever was chosen first', async () => {
    const { from, files } = await compare(2, 1);
    assert.equal(from.point, points[1]);
    assert.deepEqual(files, [{ path: 'b.txt', change: 'added' }]);
  });

  it('reads the commit of a Point whose Checkpoint is gone', async () => {
    assert.deepEqual((await compare(0, 1)).files, [{ path: 'a.txt', change: 'modified' }]);
  });

  it('reads the files that were fetched for a Point', async () => {
    const { ours, remote } = publishedProject();
    const ids = [];
    for (const files of [{ 'app.ts': 'two\n' }, { 'new.ts': 'new\n' }]) {
      ids.push((await saveWith(ours, files)).point);
      await push(ours, { withFiles: true });
    }
    const theirs = remote.clone();
    await fetch(theirs);
    assert.deepEqual((await comparePoints(await theirs.open(), ids)).files, [{ path: 'new.ts', change: 'added' }]);
  });

  it('says why a Point has no files, and takes exactly two', async () => {
    await assert.rejects(compare(1, 3), /pruned, or is in another clone/);
    await assert.rejects(compare(1, 4), /saved without a Checkpoint/);
    await assert.rejects(compare(1, 1), /two different Points/);
    await assert.rejects(compare(0, 1, 2), /two different Points/);
  });
});
