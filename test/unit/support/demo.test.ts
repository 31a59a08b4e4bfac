import assert from 'node:assert/strict';
import { createDemo } from '../../support/demo';
import { tempFolder } from '../../support/environment';
import { tempRepo } from '../../support/repo';

describe('the demo repository', () => {
  it('has commits, uncommitted work, Checkpoints, and three Points ending in a ready Savepoint', async () => {
    const shop = await createDemo(tempFolder());
    assert.equal(shop.git('rev-list', '--count', 'HEAD'), '2');
    assert.equal(shop.git('status', '--short'), ' M README.md\n?? src/shipping.js\n?? test/shipping.test.js');
    assert.equal(shop.git('for-each-ref', 'refs/checkpoints').split('\n').length, 5);
    assert.equal(shop.git('rev-list', '--count', 'refs/points/heads/master'), '3');
    assert.match(shop.read('.savepoint/SAVEPOINT.md'), /^RESUME_READY: yes$/m);
  });

  it('refuses a folder that holds something', async () => {
    await assert.rejects(createDemo(tempRepo({ 'README.md': 'mine' }).root), { code: 'not-empty' });
  });
});
