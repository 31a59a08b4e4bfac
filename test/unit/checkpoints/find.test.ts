import assert from 'node:assert/strict';
import { diffCheckpoints } from '../../../core/checkpoints/compare';
import { findCheckpoint, listAllCheckpoints } from '../../../core/checkpoints/find';
import { pruneCheckpoints, requireDeletable } from '../../../core/checkpoints/retention';
import { autoCheckpointsEnabled } from '../../../core/checkpoints/settings';
import { addWorktree, filesOnDisk, restore } from '../../support/checkpoints';
import { tempRepo } from '../../support/repo';

describe('naming a Checkpoint', () => {
  it('takes a number or the start of an id', async () => {
    const repo = tempRepo({ a: '1' });
    const { id } = await repo.checkpoint();
    repo.git('branch', 'beef', id);
    const opened = await repo.open();
    for (const name of ['1', '#1', id, id.slice(0, 7).toUpperCase(), 'latest'])
      assert.equal((await findCheckpoint(opened, name)).id, id);
    for (const name of ['0', '2', '', 'beef', 'HEAD', '--all', repo.git('rev-parse', 'HEAD')])
      await assert.rejects(findCheckpoint(opened, name), { code: 'unknown-checkpoint' });
  });

  it('never takes a short number for the start of an id', async () => {
    const repo = tempRepo({ a: '1' });
    let id = '';
    while (!/^[1-9]\d{3}/.test(id)) ({ id } = await repo.checkpoint());
    await assert.rejects(findCheckpoint(await repo.open(), id.slice(0, 4)), { code: 'unknown-checkpoint' });
  });

  it('restores as latest the newest that differs, never a safety one', async () => {
    const repo = tempRepo({ a: '1' });
    await repo.checkpoint();
    await assert.rejects(restore(repo, 'latest'), { code: 'nothing-to-restore' });
    repo.write({ a: '2' });
    await repo.checkpoint();
    repo.write({ a: '3' });
    for (const expected of ['2', '1']) {
      await restore(repo, 'latest');
      assert.equal(repo.read('a'), expected);
    }
  });
});

describe("claudekit's stashes", () => {
  /** The Git commands of claudekit's create-checkpoint hook. */
  function claudekitSaves(repo, files, message = 'claude-checkpoint: Auto-save') {
    repo.write(files);
    repo.git('add', '-A');
    repo.git('stash', 'store', '-m', message, repo.git('stash', 'create', message));
    repo.git('reset');
  }

  it('are listed, compared and restored, but never changed', async () => {
    const repo = tempRepo({ a: '1' }, { config: { 'cairn.maxCheckpoints': '0' } });
    claudekitSaves(repo, { a: '2', added: 'x' });
    repo.git('stash', 'push', '-u', '-m', 'my own');
    const [opened, stashes] = [await repo.open(), repo.git('stash', 'list')];
    const listed = await listAllCheckpoints(opened);
    assert.deepEqual(
      listed.map((each) => [each.description, each.stash]),
      [['Auto-save', 'stash@{1}']],
    );
    assert.equal((await diffCheckpoints(opened, 'stash@{1}', undefined)).files.length, 2);
    await restore(repo, 'latest');
    assert.deepEqual(filesOnDisk(repo), { a: 'file 2', added: 'file x' });
    await pruneCheckpoints(opened);
    await assert.rejects(requireDeletable(opened, listed), { code: 'not-ours' });
    assert.equal(repo.git('stash', 'list'), stashes);
  });

  it("are not another worktree's latest", async () => {
    const repo = tempRepo({ a: '1' });
    claudekitSaves(repo, { a: '2' });
    await assert.rejects(restore(addWorktree(repo), 'latest'), { code: 'nothing-to-restore' });
  });

  it('may have another prefix, and untracked files of their own', async () => {
    const repo = tempRepo({ a: '1' }, { config: { 'cairn.claudekitPrefix': 'team' } });
    repo.write({ untracked: 'x' });
    repo.git('stash', 'push', '-u', '-m', 'team-checkpoint: by hand');
    claudekitSaves(repo, { a: '2' });
    await restore(repo, 'latest');
    assert.deepEqual(filesOnDisk(repo), { a: 'file 1', untracked: 'file x' });
  });

  it('have a setting that stands for `enabled`', async () => {
    const repo = tempRepo();
    assert.equal(autoCheckpointsEnabled(await repo.open()), true);
    repo.git('config', 'cairn.autoCheckpoints', 'off');
    assert.equal(autoCheckpointsEnabled(await repo.open()), false);
  });
});
