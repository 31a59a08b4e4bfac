import assert from 'node:assert/strict';
import { createCheckpoint } from '../../../core/checkpoints/create';
import { findDrift } from '../../../core/checkpoints/drift';
import { currentFingerprint, fingerprintId } from '../../../core/checkpoints/fingerprint';
import { tempRepo } from '../../support/repo';

const fingerprint = async (repo) => fingerprintId(await currentFingerprint(await repo.open()));

async function saved(repo) {
  const { checkpoint, fingerprint } = await createCheckpoint(await repo.open(), { kind: 'savepoint' });
  return async () => (await findDrift(await repo.open(), fingerprintId(fingerprint), checkpoint.id)).drift;
}

describe('the fingerprint', () => {
  it('is the tree that git add -A gives, through line endings and filters', async () => {
    const repo = tempRepo({ 'legacy.txt': 'a\r\n', 'gone.txt': 'x', 'moved/a': 'a', 'swap/b': 'b' });
    repo.git('config', 'filter.upper.clean', 'tr a-z A-Z');
    repo.git('mv', 'moved', 'elsewhere');
    repo.write({
      '.gitattributes': '*.txt text=auto\n*.up filter=upper\n',
      'legacy.txt': 'a\r\nb\r\n',
      'new.txt': 'a\r\nb\r\n',
      'shout.up': 'quiet',
      'gone.txt': null,
      swap: null,
    });
    repo.write({ swap: 'now a file' });
    const before = await fingerprint(repo);
    repo.git('add', '-A');
    assert.equal(before, repo.git('write-tree'));
    assert.equal(await fingerprint(repo), before);
    repo.commit();
    assert.equal(await fingerprint(repo.clone()), before);
  });

  it('is the same in a Checkpoint, whether or not anything converts the files', async () => {
    for (const files of [
      { 'a.txt': 'plain\n' },
      { 'a.txt': 'ends\r\n' },
      { 'a.up': 'quiet\n' },
      { 'a.id': '$Id: 1 $\n' },
    ]) {
      const attributes = '*.txt text\n*.up filter=upper\n*.id ident\n';
      const repo = tempRepo({ '.gitattributes': attributes }, { config: { 'filter.upper.clean': 'tr a-z A-Z' } });
      repo.write(files);
      const take = async () => (await createCheckpoint(await repo.open(), { kind: 'auto' })).fingerprint.tree;
      const trees = [await take(), await take()];
      repo.git('add', '-A');
      assert.deepEqual(trees, Array(2).fill(repo.git('write-tree')));
    }
  });

  it('leaves no object behind', async () => {
    const repo = tempRepo({ 'a.txt': 'one' });
    repo.write({ 'a.txt': 'two' });
    const before = repo.git('count-objects', '-v');
    await fingerprint(repo);
    assert.equal(repo.git('count-objects', '-v'), before);
  });
});

describe('drift', () => {
  it('names what was added, changed and deleted, even after garbage collection', async () => {
    const repo = tempRepo({ 'a.txt': 'one\n', 'b.txt': 'one\n' }, { config: { 'core.autocrlf': 'true' } });
    repo.write({ 'a.txt': 'two\r\n' });
    const drift = await saved(repo);
    repo.git('gc', '--prune=now');
    assert.deepEqual(await drift(), []);
    repo.write({ 'a.txt': 'six\r\n', 'b.txt': null, 'c.txt': '' });
    assert.deepEqual(await drift(), [
      { path: 'a.txt', change: 'modified' },
      { path: 'b.txt', change: 'deleted' },
      { path: 'c.txt', change: 'added' },
    ]);
  });

  it('compares a file too large to capture by size and time, also once it is committed', async () => {
    const repo = tempRepo({ 'a.txt': 'one' }, { config: { 'cairn.maxFileSize': '1k' } });
    repo.write({ 'big.bin': Buffer.alloc(2000) });
    const drift = await saved(repo);
    repo.commit();
    assert.deepEqual(await drift(), []);
    repo.write({ 'big.bin': Buffer.alloc(2001), 'other.bin': Buffer.alloc(2000) });
    assert.deepEqual(await drift(), [
      { path: 'big.bin', change: 'modified' },
      { path: 'other.bin', change: 'added' },
    ]);
  });

  it('sees an edit that Git was told to pass over', async () => {
    const repo = tempRepo({ 'a.txt': 'one', 'b.txt': 'one' });
    repo.git('update-index', '--assume-unchanged', 'a.txt');
    repo.git('update-index', '--skip-worktree', 'b.txt');
    const drift = await saved(repo);
    repo.write({ 'a.txt': 'two', 'b.txt': 'two' });
    assert.deepEqual(
      (await drift()).map(({ path }) => path),
      ['a.txt', 'b.txt'],
    );
  });

  it('says when it cannot tell how the files differ', async () => {
    const repo = tempRepo({ 'a.txt': 'one' });
    assert.equal((await findDrift(await repo.open(), '1'.repeat(40))).drift, undefined);
  });
});
