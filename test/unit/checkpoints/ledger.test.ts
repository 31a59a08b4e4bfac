import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listWithRemoved } from '../../../core/checkpoints/find';
import { listOfRemovedWorktrees } from '../../../core/checkpoints/ledger';
import { deleteCheckpoints, pruneCheckpoints } from '../../../core/checkpoints/retention';
import { listCheckpoints } from '../../../core/checkpoints/store';
import { addWorktree, autoCheckpoint, numbers } from '../../support/checkpoints';
import { tempRepo, type TestRepo } from '../../support/repo';
import { NEWER } from '../../support/state';

const stateOf = async (repo: TestRepo, name = '') => join((await repo.open()).gitDir, 'cairn', name);
const lose = async (repo: TestRepo, ...names: string[]) => {
  for (const name of names) rmSync(await stateOf(repo, name), { recursive: true });
};
const described = (checkpoints: { description: string }[]) => checkpoints.map(({ description }) => description);
const own = async (repo: TestRepo) => described(await listCheckpoints(await repo.open()));
const removed = async (repo: TestRepo) => described(await listOfRemovedWorktrees(await repo.open()));

function onBranch(repo: TestRepo, branch: string) {
  const linked = addWorktree(repo);
  linked.git('switch', '--quiet', '-C', branch);
  return linked;
}

describe('a worktree without its checkpoints.json', () => {
  it('gives no number twice, even that of a deleted Checkpoint', async () => {
    const repo = tempRepo({ a: '1' });
    await repo.checkpoint();
    for (const [position, content] of ['{"wor', NEWER].entries()) {
      await deleteCheckpoints(await repo.open(), [await repo.checkpoint()]);
      repo.write({ '.git/cairn/checkpoints.json': content });
      assert.equal((await repo.checkpoint()).number, 3 + 2 * position);
    }
    assert.deepEqual([await numbers(repo), repo.read('.git/cairn/checkpoints.json')], [[5, 3, 1], NEWER]);
  });

  it('knows its own among several lists that have no second copy, as the last release left them', async () => {
    const repo = tempRepo({ a: '1' });
    const worktrees = { main: repo, feature: onBranch(repo, 'feature'), detached: addWorktree(repo) };
    const gone = onBranch(repo, 'gone');
    for (const [name, each] of Object.entries({ ...worktrees, gone })) {
      await each.checkpoint(name);
      await lose(each, 'checkpoints.json', 'last-checkpoint');
    }
    repo.git('worktree', 'remove', gone.root);
    repo.git('switch', '--quiet', '-c', 'later');
    for (const [name, each] of Object.entries(worktrees)) assert.deepEqual(await own(each), [name]);
    assert.deepEqual(await removed(repo), ['gone']);
    assert.equal((await worktrees.feature.checkpoint()).number, 2);
  });

  it('finds its list when all of its state is gone, and nobody prunes it meanwhile', async () => {
    const repo = tempRepo({ a: '1' }, { config: { 'cairn.keepDays': '0' } });
    const linked = addWorktree(repo);
    await autoCheckpoint(repo);
    await lose(repo, '');
    assert.equal((await pruneCheckpoints(await linked.open())).orphaned, 0);
    assert.deepEqual(await numbers(repo), [1]);
  });

  it("never takes a removed worktree's list for its own", async () => {
    const repo = tempRepo({ a: '1' });
    const [idle, ...gone] = [addWorktree(repo), addWorktree(repo), onBranch(repo, 'feature')];
    for (const each of gone) {
      await each.checkpoint();
      repo.git('worktree', 'remove', each.root);
    }
    const successor = onBranch(repo, 'feature');
    successor.write({ a: '2' });
    await successor.checkpoint('new');
    await lose(successor, 'last-checkpoint');
    writeFileSync(await stateOf(successor, 'checkpoints.json'), '');
    assert.deepEqual([await own(repo), await own(idle), await own(successor)], [[], [], ['new']]);
    assert.deepEqual(await own(onBranch(repo, 'another')), []);
  });
});

describe('the Checkpoints of a worktree whose folder was deleted', () => {
  it('are listed and never expire, and are left alone while it is locked', async () => {
    const repo = tempRepo({ a: '1' }, { config: { 'cairn.keepDays': '0' } });
    const linked = addWorktree(repo);
    await autoCheckpoint(linked);
    await linked.checkpoint('mine');
    rmSync(linked.root, { recursive: true });
    await pruneCheckpoints(await repo.open());
    assert.deepEqual(await removed(repo), ['mine', 'Automatic Checkpoint']);
    assert.deepEqual(described(await listWithRemoved(await repo.open())), ['mine']);
    repo.git('worktree', 'lock', linked.root);
    assert.deepEqual(await removed(repo), []);
  });
});
