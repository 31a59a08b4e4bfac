import assert from 'node:assert/strict';
import { listSessions } from '../../../core/points/saving/unsaved';
import { branchOverview } from '../../../core/workflows/overview';
import { createDemo } from '../../support/demo';
import { tempFolder } from '../../support/environment';
import { tempRepo } from '../../support/repo';

describe('the demo repository', () => {
  it('has commits, uncommitted work, Checkpoints, two directions that join, an unsaved Session and a ready Savepoint', async () => {
    const shop = await createDemo(tempFolder());
    assert.equal(shop.git('rev-list', '--count', 'HEAD'), '2');
    assert.equal(shop.git('status', '--short'), ' M README.md\n?? src/shipping.js\n?? test/shipping.test.js');
    assert.equal(shop.git('for-each-ref', 'refs/checkpoints').split('\n').length, 6);
    const repo = await shop.open();
    const { local } = await branchOverview(repo);
    assert.deepEqual(
      local.map(({ name }) => name),
      ['master', 'shipping/by-weight', 'shipping/flat-rate'],
    );
    assert.deepEqual(local[0].upstream, { remote: 'origin', ahead: 4, behind: 0 });
    assert.deepEqual(shop.git('log', '-1', '--format=%P', `${local[0].tip}^`).split(' '), [local[2].tip, local[1].tip]);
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
    await assert.rejects(createDemo(tempRepo({ 'README.md': 'mine' }).root), { code: 'not-empty' });
  });
});
