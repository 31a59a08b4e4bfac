import assert from 'node:assert/strict';
import path from 'node:path';
import { beginObserving, finishObserving } from '../../../core/evidence/observe';
import { RepositoryWatcher } from '../../../extension/repositories/watcher';
import { eventually } from '../../support/editor/eventually';
import { tempFolder } from '../../support/environment';
import { tempRepo, TestRepo } from '../../support/repo';

describe('watching a repository', () => {
  let watcher;
  afterEach(() => watcher?.dispose());

  /** Returns a check that an action is reported under a topic, which gives every topic that was reported. */
  async function follow(repo) {
    const seen = new Set();
    watcher = new RepositoryWatcher(
      await repo.open(),
      ({ topics }) => topics.forEach((topic) => seen.add(topic)),
      assert.ifError,
    );
    await watcher.ready;
    return async (topic, action) => {
      seen.clear();
      await action();
      await eventually(() => assert.ok(seen.has(topic), `${topic} was not reported`), 10_000);
      return [...seen];
    };
  }

  it('sees refs in folders that did not exist, and in ones that Git removed and made again', async () => {
    const repo = tempRepo({ 'a.txt': 'one' });
    const reports = await follow(repo);
    const update = (name) => () => repo.git('update-ref', `refs/points/heads/${name}`, 'HEAD');
    assert.deepEqual(await reports('points', update('team/one')), ['points']);
    await reports('points', update('team/two'));
    await reports('points', () => repo.git('pack-refs', '--all'));
    await reports('points', () => repo.git('update-ref', '-d', 'refs/points/heads/team/one'));
    await reports('points', update('team/three'));
    await reports('points', update('team/four'));
  });

  it('sees shared refs and its own HEAD from a linked worktree', async () => {
    const repo = tempRepo({ 'a.txt': 'one' });
    const linked = new TestRepo(path.join(tempFolder(), 'linked'));
    repo.git('worktree', 'add', '--quiet', '--detach', linked.root);
    const reports = await follow(linked);
    await reports('points', () => repo.git('update-ref', 'refs/points/heads/master', 'HEAD'));
    await reports('checkpoints', () => linked.checkpoint());
    await reports('git', () => linked.commit());
  });

  it('sees the Savepoint come, change and go', async () => {
    const repo = tempRepo({ 'a.txt': 'one' });
    const reports = await follow(repo);
    await reports('savepoint', () => repo.write({ '.savepoint/SAVEPOINT.md': 'one' }));
    await reports('savepoint', () => repo.write({ '.savepoint/SAVEPOINT.md': 'two' }));
    await reports('savepoint', () => repo.write({ '.savepoint': null }));
  });

  it('sees the first recorded run, which also makes its folder', async () => {
    const repo = tempRepo({ 'a.txt': 'one' });
    const reports = await follow(repo);
    await reports('evidence', async () => {
      const opened = await repo.open();
      await finishObserving(opened, await beginObserving(opened, 'npm test', 'run'), 0);
    });
  });

  it('sees refs that are kept in a reftable', async function () {
    const repo = new TestRepo(tempFolder());
    const [major, minor] = repo.git('version').match(/\d+/g).map(Number);
    if (major === 2 && minor < 45) this.skip();
    repo.git('init', '--quiet', '--ref-format=reftable');
    repo.write({ 'a.txt': 'one' });
    const reports = await follow(repo);
    await reports('points', () =>
      repo.git('update-ref', 'refs/points/heads/master', repo.git('hash-object', '-w', 'a.txt')),
    );
  });
});
