import assert from 'node:assert/strict';
import { applyRestore } from '../../../core/checkpoints/restore/apply';
import { planUndo } from '../../../core/checkpoints/restore/plan';
import { createBranch } from '../../../core/points/branches';
import { filesOfPoint } from '../../../core/points/files';
import { readPendingResume } from '../../../core/recording/binding';
import { applyRewind, planRewind } from '../../../core/workflows/resume';
import { stashWith } from '../../support/carried';
import { tempRepo } from '../../support/repo';
import { MASTER, refsOf, say } from '../../support/team';

const rewind = async (repo, point, branch = 'retry') =>
  applyRewind(await repo.open(), await planRewind(await repo.open(), point, branch));

describe('rewinding', () => {
  it('brings back the files, starts the branch there, and can be undone', async () => {
    const repo = tempRepo({ 'app.ts': 'one' });
    const first = await stashWith(repo, { 'app.ts': 'two' });
    const head = repo.commit();
    const second = await stashWith(repo, { 'app.ts': 'three', 'new.ts': 'new' });
    const { written, deleted, bound } = await rewind(repo, first);
    assert.deepEqual([written, deleted, bound], [['app.ts'], ['new.ts'], 'next-session']);
    assert.equal(repo.read('app.ts'), 'two');
    assert.equal(repo.git('rev-parse', 'refs/points/heads/retry', MASTER, 'HEAD'), [first, second, head].join('\n'));
    const note = readPendingResume(await repo.open());
    assert.deepEqual([note?.points, note?.branch], [[first], 'retry']);
    await applyRestore(await repo.open(), await planUndo(await repo.open()));
    assert.deepEqual([repo.read('app.ts'), repo.read('new.ts')], ['three', 'new']);
  });

  it("takes a commit Point's commit, and for a note the files of the Point before", async () => {
    const repo = tempRepo({ 'app.ts': 'one' });
    const commit = repo.git('rev-parse', 'HEAD');
    const point = await say(repo, 'one', 'Start', { kind: 'commit', git: { head: commit, commit } });
    const note = await say(repo, 'one', 'That was wrong', { kind: 'note' });
    repo.commit({ 'app.ts': 'two' });
    const files = await filesOfPoint(await repo.open(), note);
    assert.deepEqual([files?.point, files?.from], [point, 'commit']);
    await rewind(repo, note);
    assert.equal(repo.read('app.ts'), 'one');
  });

  it('changes nothing when the files are gone, the branch is taken or the plan is stale', async () => {
    const repo = tempRepo({ 'app.ts': 'one' });
    const pruned = await stashWith(repo, { 'app.ts': 'two' });
    for (const ref of refsOf(repo).filter((name) => name.includes('checkpoints'))) repo.git('update-ref', '-d', ref);
    const kept = await stashWith(repo, { 'app.ts': 'three' });
    repo.write({ 'app.ts': 'four' });
    const plans = [await planRewind(await repo.open(), kept, 'stale'), await planRewind(await repo.open(), kept, 'b')];
    await createBranch(await repo.open(), 'b');
    const before = refsOf(repo);
    await assert.rejects(rewind(repo, pruned), { code: 'no-point-files', message: /pruned/ });
    await assert.rejects(rewind(repo, kept, 'master'), { code: 'branch-exists' });
    await assert.rejects(rewind(repo, kept, '-x'), { code: 'invalid-branch-name' });
    await assert.rejects(applyRewind(await repo.open(), plans[1]), { code: 'branch-exists' });
    assert.equal(repo.read('app.ts'), 'four');
    repo.write({ 'app.ts': 'five' });
    await assert.rejects(applyRewind(await repo.open(), plans[0]), { code: 'stale-plan' });
    assert.deepEqual([refsOf(repo), readPendingResume(await repo.open())], [before, undefined]);
  });
});
