import assert from 'node:assert/strict';
import { listCheckpoints } from '../../../core/checkpoints/store';
import { listSessions } from '../../../core/recording/unsaved';
import { branchOverview, readGraph } from '../../../core/workflows/overview';
import { createDemo } from '../../support/demo';
import { tempFolder } from '../../support/environment';
import { tempRepo } from '../../support/repo';

describe('the demo repository', () => {
  it('has commits, uncommitted work, Checkpoints, two directions that join, an unsaved Session and a ready Savepoint', async () => {
    const shop = await createDemo(tempFolder());
    assert.equal(shop.git('rev-list', '--count', 'HEAD'), '2');
    assert.equal(shop.git('status', '--short'), ' M README.md\n?? src/shipping.js\n?? test/shipping.test.js');
    const repo = await shop.open();
    const { local } = await branchOverview(repo);
    assert.deepEqual(
      local.map(({ name }) => name),
      ['master', 'shipping/by-weight', 'shipping/flat-rate'],
    );
    assert.deepEqual(local[0].upstream, { remote: 'origin', ahead: 11, behind: 0 });
    const { points } = await readGraph(repo);
    const titled = (title) => points.find((point) => point.title === title);
    assert.deepEqual(titled('Compare both ways and pick one').parents.slice(1), [local[2].tip, local[1].tip]);
    assert.equal(titled('Try a flat rate, free over $50').files, 2);
    assert.equal(titled('Try charging for shipping by weight').agent, 'codex');
    assert.deepEqual(titled('Apply discount codes at checkout').link, {
      commit: shop.git('rev-parse', 'HEAD'),
      linked: true,
    });
    assert.deepEqual(
      (await listCheckpoints(repo)).filter(({ kind }) => kind === 'manual').map(({ description }) => description),
      ['Shipping rates, not yet in checkout', 'Before discount codes'],
    );
    const { sessions, warnings } = await listSessions(repo);
    assert.deepEqual(warnings, []);
    assert.deepEqual(
      sessions
        .filter(({ unsavedEvents }) => unsavedEvents > 0)
        .map(({ agent, unsavedEvents }) => [agent, unsavedEvents]),
      [['codex', 4]],
    );
    assert.match(shop.read('.savepoint/SAVEPOINT.md'), /^RESUME_READY: yes$/m);
  });

  it('refuses a folder that holds something', async () => {
    await assert.rejects(createDemo(tempRepo({ 'README.md': 'mine' }).root), /needs an empty folder/);
  });
});
