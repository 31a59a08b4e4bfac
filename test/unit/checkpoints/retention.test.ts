import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { mock } from 'node:test';
import { checkpointUsage, pruneCheckpoints } from '../../../core/checkpoints/retention';
import { addWorktree, autoCheckpoint, numbers, restore, undo } from '../../support/checkpoints';
import { eventually } from '../../support/editor/eventually';
import { tempRepo } from '../../support/repo';

async function turns(repo, count, size = 8) {
  for (let turn = 0; turn < count; turn++) {
    repo.write({ a: randomBytes(size) });
    await autoCheckpoint(repo);
  }
}

async function daysAgo(days, action) {
  mock.timers.enable({ apis: ['Date'], now: Date.now() - days * 86_400_000 });
  await action().finally(() => mock.timers.reset());
}

const prune = async (repo, options?) => pruneCheckpoints(await repo.open(), options);

describe('retention', () => {
  it('drops old automatic Checkpoints beyond the newest few, and never a manual one', async () => {
    const repo = tempRepo({ a: '1' });
    await daysAgo(15, () => repo.checkpoint().then(() => turns(repo, 2)));
    await daysAgo(13, () => turns(repo, 2));
    assert.deepEqual((await prune(repo)).pruned, []);
    repo.git('config', 'cairn.keepCheckpoints', '1');
    assert.equal((await prune(repo, { dryRun: true })).pruned.length, 2);
    assert.equal((await numbers(repo)).length, 5);
    await prune(repo);
    assert.deepEqual(await numbers(repo), [5, 4, 1]);
  });

  it('keeps to the limit on space by itself, while a binary is rewritten every turn', async () => {
    const repo = tempRepo({ a: '1' }, { config: { 'cairn.maxCheckpointSpace': '250k' } });
    for (let turn = 0; turn < 5; turn++) {
      await turns(repo, 1, 100_000);
      assert.ok((await checkpointUsage(await repo.open())).bytes <= 250 * 1024);
    }
    assert.deepEqual(await numbers(repo), [5, 4]);
  });

  it('comes down to a limit on space that is set later, and says what Git will free', async () => {
    const repo = tempRepo({ a: '1' });
    await turns(repo, 5, 100_000);
    repo.git('config', 'cairn.maxCheckpointSpace', '250k');
    assert.equal(Math.round((await checkpointUsage(await repo.open())).bytes / 100_000), 5);
    assert.equal(Math.round((await prune(repo)).bytes / 100_000), 3);
    assert.deepEqual(await numbers(repo), [5, 4]);
  });

  it("lets Git tidy up afterwards, unless the user's settings say otherwise", async () => {
    const eager = { 'maintenance.loose-objects.enabled': 'true', 'maintenance.loose-objects.auto': '1' };
    const [off, on] = ['false', 'true'].map((auto) =>
      tempRepo({ a: '1' }, { config: { ...eager, 'maintenance.auto': auto, 'cairn.maxCheckpointSpace': '1k' } }),
    );
    const packs = (repo) => readdirSync(repo.path('.git/objects/pack')).filter((name) => /^loose.*idx$/.test(name));
    for (const repo of [off, on]) await turns(repo, 2, 1000);
    await eventually(() => assert.notDeepEqual(packs(on), []));
    assert.deepEqual(packs(off), []);
  });

  it('always keeps what undo needs', async () => {
    const config = { 'cairn.maxCheckpointSpace': '0', 'cairn.maxCheckpoints': '0' };
    const repo = tempRepo({ a: '1' }, { config });
    await repo.checkpoint();
    repo.write({ a: '2' });
    await restore(repo, 1);
    await prune(repo);
    await undo(repo);
    assert.equal(repo.read('a'), '2');
  });

  it('runs by itself, also for removed worktrees, and spares the living ones', async () => {
    const repo = tempRepo({ a: '1' }, { config: { 'cairn.keepCheckpoints': '1' } });
    const [removed, living] = [addWorktree(repo), addWorktree(repo)];
    await daysAgo(15, async () => {
      await removed.checkpoint();
      for (const each of [removed, living, repo]) await turns(each, 2);
    });
    repo.git('worktree', 'remove', '--force', removed.root);
    await turns(repo, 18);
    assert.deepEqual([(await numbers(repo)).at(-1), await numbers(living)], [3, [2, 1]]);
    assert.equal(repo.git('for-each-ref', 'refs/checkpoints').split('\n').length, 18 + 2 + 1);
  });

  it('is lowered by no file of the repository, even an included one', async () => {
    const files = {
      'team.gitconfig': '[cairn]\nmaxCheckpoints = 1\nkeepDays = 0\nkeepCheckpoints = 0\nmaxCheckpointSpace = 0\n',
      '.claudekit/config.json': '{"hooks":{"create-checkpoint":{"maxCheckpoints":1}}}',
    };
    const repo = tempRepo(files, { config: { 'include.path': '../team.gitconfig' } });
    for (const each of [repo, addWorktree(repo)]) {
      await turns(each, 2);
      await prune(each);
      assert.deepEqual(await numbers(each), [2, 1]);
    }
    repo.git('config', '--global', `includeIf.gitdir:${repo.root}/.path`, repo.path('team.gitconfig'));
    repo.git('config', '--unset', 'include.path');
    assert.equal(repo.git('config', 'cairn.keepDays'), '0');
    assert.deepEqual((await prune(repo)).pruned, []);
  });
});
