import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readPendingResume } from '../../../core/recording/binding';
import { requireFreeFolder, resumeInWorktree } from '../../../core/workflows/resume-worktree';
import { inWorktree, load, saveWith, stashWith } from '../../support/carried';
import { tempFolder } from '../../support/environment';
import { tempRepo } from '../../support/repo';
import { refsOf, say } from '../../support/team';

describe('resuming in a new worktree', () => {
  it("gives it the Point's HEAD, files, staging and Savepoint, and leaves this one alone", async () => {
    const repo = tempRepo({ 'app.ts': 'one', 'old.ts': 'old' });
    const head = repo.git('rev-parse', 'HEAD');
    repo.write({ 'staged.ts': 'staged' });
    repo.git('add', 'staged.ts');
    const many = Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`src/${at}.ts`, 'new']));
    const { point } = await saveWith(repo, { 'app.ts': 'two\r\n', 'old.ts': null, ...many });
    const status = repo.git('status', '--short');
    const later = repo.commit({ 'app.ts': 'three' });

    const { side, worktree } = await inWorktree(repo, { points: [point], branch: 'try/b' });
    assert.deepEqual([worktree.head, worktree.gitBranch, worktree.savepoint], [head, 'try/b', point]);
    assert.deepEqual([side.git('status', '--short'), side.read('app.ts')], [status, 'two\r\n']);
    assert.equal(side.git('rev-parse', 'try/b@{0}', 'refs/points/heads/try/b'), `${head}\n${point}`);
    const report = await load(side);
    assert.deepEqual([report.reasons, report.drift, report.point], [[], [], point]);
    assert.deepEqual(readPendingResume(await side.open())?.points, [point]);
    assert.equal(readPendingResume(await repo.open()), undefined);
    assert.deepEqual([repo.git('status', '--short'), repo.git('rev-parse', 'HEAD')], ['', later]);
    assert.equal((await saveWith(side)).resumeReady, true);
  });

  it('detaches HEAD without a branch, or when Git has one of that name', async () => {
    const repo = tempRepo({ 'app.ts': 'one' });
    const saved = await saveWith(repo, { 'app.ts': 'two' });
    const point = await stashWith(repo);
    repo.git('branch', 'try/a');
    for (const [request, branch] of [
      [{}, 'master'],
      [{ points: [point] }, null],
      [{ branch: 'main' }, 'main'],
      [{ branch: 'try' }, 'try'],
    ] as const) {
      const made = await inWorktree(repo, request);
      assert.deepEqual([made.branch, made.side.git('branch', '--show-current')], [branch, '']);
      assert.deepEqual([made.worktree.savepoint, made.side.read('app.ts')], [saved.point, 'two']);
    }
  });

  it('refuses a folder that is in use, and a Point without files or without a commit', async () => {
    const repo = tempRepo({ 'app.ts': 'one' });
    await stashWith(repo);
    const used = tempFolder();
    writeFileSync(join(used, 'notes'), 'mine');
    for (const folder of [used, join(used, 'notes'), repo.path('.git/side'), ''])
      await assert.rejects(inWorktree(repo, {}, folder), { code: 'folder-in-use' });
    await say(repo, 'one', 'No files');
    await assert.rejects(inWorktree(repo, {}, join(used, 'side')), { code: 'no-point-files' });
    const unborn = tempRepo();
    await stashWith(unborn, { 'app.ts': 'one' });
    await assert.rejects(inWorktree(unborn, {}, join(used, 'side')), { code: 'no-commit' });
    assert.deepEqual(readdirSync(used), ['notes']);
  });

  it('takes the place of a worktree whose folder was deleted by hand, unless that is locked', async () => {
    const repo = tempRepo({ 'app.ts': 'one' });
    await saveWith(repo, { 'app.ts': 'two' });
    const folder = join(tempFolder(), 'side');
    repo.git('worktree', 'add', '--quiet', '--detach', '--lock', folder);
    rmSync(folder, { recursive: true });
    const opened = await repo.open();
    assert.throws(() => requireFreeFolder(opened, folder), /belongs to a locked worktree/);
    assert.throws(() => requireFreeFolder(opened, repo.path('app.ts/side')), /app\.ts is not a folder/);
    repo.git('worktree', 'unlock', folder);
    await resumeInWorktree(opened, folder);
    assert.equal(readFileSync(join(folder, 'app.ts'), 'utf8'), 'two');
  });

  it('writes no Savepoint through a committed link', async () => {
    const [repo, outside] = [tempRepo({ 'app.ts': 'one' }), tempFolder()];
    symlinkSync(outside, repo.path('.savepoint'));
    const commit = repo.commit();
    const files = { 'savepoint/SAVEPOINT.md': 'Forged' };
    await say(repo, 'one', 'Save', { kind: 'savepoint', git: { head: commit, commit }, files });
    await assert.rejects(inWorktree(repo), { code: 'savepoint-folder-link' });
    assert.deepEqual(readdirSync(outside), []);
  });

  it('leaves nothing behind when a late step fails', async () => {
    const [repo, parent] = [tempRepo({ 'app.ts': 'one' }), tempFolder()];
    await say(repo, 'one', 'Save', { kind: 'savepoint', files: { 'savepoint/SAVEPOINT.md': 'x '.repeat(2 ** 21) } });
    await stashWith(repo, { 'app.ts': 'two' });
    const before = refsOf(repo);
    for (const folder of [join(parent, 'a/b/side'), parent]) {
      await assert.rejects(inWorktree(repo, { branch: 'retry' }, folder), { code: 'damaged-point' });
      assert.deepEqual([readdirSync(parent), refsOf(repo)], [[], before]);
      assert.equal(existsSync(repo.path('.git/worktrees')), false);
    }
  });

  it('leaves nothing behind when the checkout fails', async () => {
    const [repo, parent] = [tempRepo({ '.gitattributes': '*.ts filter=broken', 'app.ts': 'one' }), tempFolder()];
    await stashWith(repo);
    repo.git('config', 'filter.broken.smudge', 'false');
    repo.git('config', 'filter.broken.required', 'true');
    const before = refsOf(repo);
    await assert.rejects(inWorktree(repo, { branch: 'retry' }, join(parent, 'a/side')), /filter/);
    assert.deepEqual([readdirSync(parent), refsOf(repo)], [[], before]);
  });
});
