import assert from 'node:assert/strict';
import { chmodSync, linkSync, lstatSync, rmSync } from 'node:fs';
import { planRestore } from '../../../core/checkpoints/restore/plan';
import { restore, undo } from '../../support/checkpoints';
import { tempRepo } from '../../support/repo';
import { skipBecause } from '../../support/skip';

describe('Checkpoints on the file systems of Windows and macOS', () => {
  for (const [saved, renamed] of [
    ['notes.txt', 'NOTES.txt'],
    ['caf\u00e9.txt', 'cafe\u0301.txt'],
  ]) {
    it(`writes ${saved} again when deleting its other spelling would take it away`, async function () {
      if (process.platform !== 'linux') skipBecause(this, 'the disk must tell the two names apart');
      const repo = tempRepo({ [saved]: 'one' }, { config: { 'core.ignoreCase': 'true' } });
      const { id } = await repo.checkpoint();
      repo.git('mv', saved, renamed);
      // Two names of one file: what a file system that ignores case shows to whoever asks for both.
      linkSync(repo.path(renamed), repo.path(saved));
      const { written, deleted } = await planRestore(await repo.open(), id);
      assert.deepEqual({ written, deleted }, { written: [saved], deleted: [renamed] });
    });
  }

  it("keeps Git's executable bit where the file system has none", async () => {
    const repo = tempRepo({ 'run.sh': 'one' }, { config: { 'core.fileMode': 'false' } });
    repo.git('update-index', '--chmod=+x', 'run.sh');
    repo.commit();
    repo.write({ 'run.sh': 'two', 'new.txt': 'new' });
    chmodSync(repo.path('new.txt'), 0o755);
    const { id } = await repo.checkpoint();
    assert.match(repo.git('ls-tree', id), /^100644 .*new\.txt\n100755 .*run\.sh/);
    assert.deepEqual((await planRestore(await repo.open(), id)).written, []);
    repo.write({ 'run.sh': 'three' });
    assert.deepEqual((await restore(repo, id)).written, ['run.sh']);
    assert.equal(repo.read('run.sh'), 'two');
  });

  it('keeps a link that is checked out as a plain file a link in Git, and a plain file on disk', async () => {
    const repo = tempRepo({ latest: 'v1' }, { config: { 'core.symlinks': 'false' } });
    repo.git('update-index', '--cacheinfo', `120000,${repo.git('rev-parse', 'HEAD:latest').trim()},latest`);
    repo.commit();
    repo.write({ latest: 'v2' });
    const { id } = await repo.checkpoint();
    assert.match(repo.git('ls-tree', id), /^120000 /);
    assert.deepEqual((await planRestore(await repo.open(), id)).written, []);
    rmSync(repo.path('latest'));
    await restore(repo, id);
    assert.deepEqual([lstatSync(repo.path('latest')).isFile(), repo.read('latest')], [true, 'v2']);
    await undo(repo);
    assert.equal(repo.exists('latest'), false);
  });
});
