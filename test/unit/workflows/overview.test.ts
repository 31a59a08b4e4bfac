import assert from 'node:assert/strict';
import { createBranch } from '../../../core/points/branches';
import { relinkCommits } from '../../../core/points/links';
import { appendPoint } from '../../../core/points/store';
import { branchOverview, listPoints, locatePoint } from '../../../core/workflows/overview';
import { tempRepo } from '../../support/repo';

const add = async (repo, title, fields = {}) =>
  (await appendPoint(repo, { kind: 'stash', title, git: {}, events: [], ...fields })).id;

describe('the overview of Points', () => {
  it('finds a Point on its nearest branch, else on a remote one, else among the loose ones', async () => {
    const project = tempRepo({ 'a.txt': 'one' });
    const repo = await project.open();
    const first = await add(repo, 'First');
    await createBranch(repo, 'side', first);
    const [theirs, loose] = [await add(repo, 'Theirs'), await add(repo, 'Loose')];
    project.git('update-ref', 'refs/points/heads/master', first);
    await add(repo, 'Ours');
    project.git('update-ref', 'refs/points/remotes/origin/master', theirs);
    assert.equal((await branchOverview(repo)).loose, false);
    await assert.rejects(locatePoint(repo, loose), { code: 'unknown-point' });
    project.git('update-ref', 'refs/points/sessions/claude/one', loose);

    const overview = await branchOverview(repo);
    assert.deepEqual(
      overview.local.map(({ upstream }) => upstream),
      [{ remote: 'origin', ahead: 1, behind: 1 }, undefined],
    );
    assert.equal(overview.loose, true);
    assert.deepEqual(await locatePoint(repo, first), { branch: overview.local[1], position: 0 });
    assert.deepEqual(await locatePoint(repo, theirs), { branch: overview.remote[0], position: 0 });
    assert.deepEqual(await locatePoint(repo, loose), { position: 0 });
  });

  it("follows a Point's commit through an amend that another branch recorded", async () => {
    const project = tempRepo({ 'a.txt': 'one' });
    const repo = await project.open();
    const commit = project.commit({ 'a.txt': 'two' });
    const id = await add(repo, 'Two', { kind: 'commit', git: { commit } });
    project.git('commit', '--quiet', '--amend', '-m', 'Reworded');
    const amended = project.git('rev-parse', 'HEAD');
    const link = async () => (await listPoints(repo, { from: [id] }))[0].link;
    assert.deepEqual(await link(), { commit, linked: false });
    await relinkCommits(repo, [[commit, amended]]);
    assert.deepEqual(await link(), { commit: amended, linked: true });
  });
});
