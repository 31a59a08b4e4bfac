import assert from 'node:assert/strict';
import { utimesSync } from 'node:fs';
import { withLock } from '../../core/platform/lock';
import { readStatus } from '../../core/workflows/status';
import { autoCheckpoint, numbers, restore } from '../support/checkpoints';
import { tempFolder } from '../support/environment';
import { hasGit } from '../support/git-version';
import { tempRepo, TestRepo } from '../support/repo';
import { MASTER, say } from '../support/team';

function leave(repo: TestRepo, lock: string, hoursAhead: number) {
  repo.write({ [lock]: '' });
  const seconds = Date.now() / 1000 + hoursAhead * 3600;
  utimesSync(repo.path(lock), seconds, seconds);
}

const naming = (lock: string) => (error: { code: string; message: string; hint: string }) =>
  error.code === 'git-locked' && error.message.includes(lock) && error.hint.includes('delete that file');

describe('A lock that nobody releases', () => {
  it("holds up no Point when it is on Cairn's own ref and dated in the future", async () => {
    const repo = tempRepo();
    leave(repo, `.git/${MASTER}.lock`, 24);
    assert.equal(await say(repo, 'one', 'First'), repo.git('rev-parse', MASTER));
  });

  it('holds up no Checkpoint or restore when it is on the packed refs, and status names it', async () => {
    const repo = tempRepo({ a: '1' }, { config: { 'cairn.maxCheckpoints': '1' } });
    await autoCheckpoint(repo);
    leave(repo, '.git/packed-refs.lock', -1);
    repo.write({ a: '2' });
    await autoCheckpoint(repo);
    await restore(repo, 1);
    assert.deepEqual([await numbers(repo), repo.exists('.git/packed-refs.lock')], [[3, 2, 1], true]);
    const { problems } = await readStatus(await repo.open());
    assert.ok(problems.some(naming(repo.path('.git/packed-refs.lock'))), JSON.stringify(problems));
  });

  it("is broken when it is Cairn's own, from another machine and dated in the future", async () => {
    const folder = new TestRepo(tempFolder());
    leave(folder, 'a.lock/1-abc~~elsewhere', 24);
    assert.equal(await withLock(folder.path('a.lock'), () => Promise.resolve('held'), 5000), 'held');
  });
});

describe('The lock of a reftable repository', () => {
  const LOCK = '.git/reftable/tables.list.lock';
  let repo: TestRepo;

  before(function () {
    // `reftable.lockTimeout` came with Git 2.47.
    if (!hasGit(47)) this.skip();
  });

  beforeEach(() => {
    repo = new TestRepo(tempFolder());
    repo.git('init', '--quiet', '--ref-format=reftable');
    repo.write({ a: '1', [LOCK]: '' });
  });

  it('is waited for', async () => {
    const released = setTimeout(() => repo.write({ [LOCK]: null }), 1000);
    await Promise.all([repo.checkpoint(), say(repo, 'one', 'First')]).finally(() => clearTimeout(released));
    assert.deepEqual(await numbers(repo), [1]);
  });

  it('is named when it stays, and never deleted', async () => {
    const writes = [repo.checkpoint(), say(repo, 'one', 'First')];
    await Promise.all(writes.map((write) => assert.rejects(write, naming(repo.path(LOCK)))));
    assert.ok(repo.exists(LOCK));
  });
});
