import assert from 'node:assert/strict';
import { chmodSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { createCheckpoint } from '../../../core/checkpoints/create';
import { listCheckpoints, readCheckpointState } from '../../../core/checkpoints/store';
import { tempRepo } from '../../support/repo';
import { skipOnWindows } from '../../support/skip';

const filesOf = (repo, id) => repo.git('ls-tree', '-r', '-z', '--name-only', id).split('\0').slice(0, -1);

describe('capturing a Checkpoint', () => {
  it('stores the working tree where plain Git can read it', async () => {
    const repo = tempRepo({ 'kept.txt': 'kept', 'edited.txt': 'old', 'gone.txt': 'gone', '.gitignore': 'out/' });
    repo.write({ 'edited.txt': 'new', 'gone.txt': null, 'src/new.txt': 'fresh', 'out/x': 'x', '.savepoint/a.md': 'a' });
    const { id } = await repo.checkpoint();
    assert.deepEqual(filesOf(repo, id), ['.gitignore', 'edited.txt', 'kept.txt', 'src/new.txt']);
    assert.equal(repo.git('show', `${id}:edited.txt`), 'new');
    assert.equal(repo.git('fsck', '--no-dangling'), '');
  });

  it('leaves the index, HEAD and the branches as they were', async () => {
    const repo = tempRepo({ 'a.txt': 'one' });
    repo.write({ 'a.txt': 'staged' });
    repo.git('add', 'a.txt');
    repo.write({ 'a.txt': 'working' });
    const observe = () => [
      readFileSync(repo.path('.git/index')),
      statSync(repo.path('.git/index')).mtimeMs,
      repo.git('for-each-ref', 'refs/heads', 'refs/stash'),
    ];
    const before = observe();
    await createCheckpoint(await repo.open(), { kind: 'savepoint' });
    assert.deepEqual(observe(), before);
  });

  it('records the index as a difference from HEAD, and keeps its blobs', async () => {
    const repo = tempRepo({ 'a.txt': 'one', 'removed.txt': 'still here' });
    repo.write({ 'a.txt': 'staged', 'intended.txt': 'soon' });
    repo.git('add', 'a.txt');
    repo.git('add', '-N', 'intended.txt');
    repo.git('rm', '--cached', 'removed.txt');
    const staged = repo.git('rev-parse', ':a.txt');
    repo.write({ 'a.txt': 'working' });
    const { id } = await repo.checkpoint();
    repo.git('reset', '--hard');
    repo.git('gc', '--prune=now');
    assert.deepEqual((await readCheckpointState(await repo.open(), id)).index, [
      { path: 'a.txt', stage: 0, entry: { mode: '100644', id: staged } },
      { path: 'intended.txt', stage: 0, intentToAdd: true },
      { path: 'removed.txt', stage: 0 },
    ]);
    assert.equal(repo.git('cat-file', 'blob', staged), 'staged');
    assert.equal(repo.git('show', `${id}:removed.txt`), 'still here');
  });

  it('keeps odd names, links and modes', async function () {
    skipOnWindows(this, 'a name cannot hold a quote or a line break');
    const repo = tempRepo({ folder: 'was a file' });
    const names = ['-dash', '[x] "q" \\.txt', 'folder/inside', 'line\nbreak', '日本語.md'];
    repo.write({ folder: null, ...Object.fromEntries(names.map((name) => [name, name])) });
    symlinkSync('nowhere', repo.path('link'));
    chmodSync(repo.path('-dash'), 0o755);
    const { id } = await repo.checkpoint();
    assert.deepEqual(filesOf(repo, id), [...names, 'link'].sort());
    assert.match(repo.git('ls-tree', id), /^100755 .*\t-dash$[^]*^120000 .*\tlink$/m);
  });

  it('works before the first commit, even with no file', async () => {
    const repo = tempRepo(undefined, { objectFormat: 'sha256' });
    const empty = await createCheckpoint(await repo.open(), { kind: 'savepoint' });
    repo.write({ 'a.txt': 'one' });
    assert.deepEqual(filesOf(repo, empty.checkpoint.id), []);
    assert.deepEqual(filesOf(repo, (await repo.checkpoint()).id), ['a.txt']);
  });

  it('sees every edit that keeps the size, however quickly they come', async () => {
    const repo = tempRepo({ 'a.txt': '00' });
    for (let round = 10; round < 40; round++) {
      repo.write({ 'a.txt': `${round}`, [`deep/${round}`]: '' });
      if (round % 3 === 0) repo.commit();
      const { id } = await repo.checkpoint();
      assert.equal(repo.git('show', `${id}:a.txt`), `${round}`);
      assert.ok(filesOf(repo, id).includes(`deep/${round}`));
    }
  });

  it('names what it skips, and leaves it out of the tree', async () => {
    const repo = tempRepo({ 'big.bin': 'small' }, { config: { 'cairn.maxFileSize': '1k' } });
    repo.write({ 'big.bin': Buffer.alloc(2000), 'ok.txt': 'ok' });
    repo.git('init', 'nested');
    const { checkpoint, skipped } = await createCheckpoint(await repo.open(), { kind: 'savepoint' });
    assert.deepEqual(skipped, [
      { path: 'big.bin', reason: 'too-large' },
      { path: 'nested', reason: 'nested-repository' },
    ]);
    assert.deepEqual(filesOf(repo, checkpoint.id), ['ok.txt']);
  });

  it('stores an unchanged automatic Checkpoint once, and a manual one always', async () => {
    const repo = tempRepo({ 'a.txt': 'one' });
    const auto = async () => (await createCheckpoint(await repo.open(), { kind: 'auto' })).checkpoint.number;
    const numbers = [await auto(), await auto()];
    repo.write({ 'a.txt': 'two' });
    numbers.push(await auto());
    repo.git('add', 'a.txt');
    numbers.push(await auto(), (await repo.checkpoint()).number, await auto());
    assert.deepEqual(numbers, [1, 1, 2, 3, 4, 4]);
  });

  it('gives each of many simultaneous Checkpoints its own number', async () => {
    const repo = tempRepo({ 'a.txt': 'one' });
    await Promise.all(Array.from({ length: 11 }, () => repo.checkpoint()));
    const listed = await listCheckpoints(await repo.open());
    assert.deepEqual(
      listed.map(({ number }) => number),
      [11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1],
    );
  });
});
