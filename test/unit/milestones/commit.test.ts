import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { applyRestore } from '../../../core/checkpoints/restore/apply';
import { planUndo } from '../../../core/checkpoints/restore/plan';
import { listMilestones, showMilestone } from '../../../core/milestones/history';
import { planMilestoneRestore, revertMilestone } from '../../../core/milestones/revert';
import { commit, smartRepo, status, turn, writeScript } from '../../support/milestones';
import { tempRepo, type TestRepo } from '../../support/repo';
import { fakeToken } from '../../support/secrets';

const state = (repo: TestRepo) => [repo.git('rev-parse', 'HEAD'), readFileSync(repo.path('.git/index'))];

describe('a milestone commit', () => {
  it('holds only the turn, as Git would commit it, and leaves the index matching', async () => {
    const config = { 'cairn.milestoneRequireCleanBaseline': 'false', 'filter.up.clean': 'tr a-z A-Z' };
    const repo = smartRepo({ '.gitattributes': '*.up filter=up\n', was: 'a file\n' }, config, 'sha256');
    repo.write({ 'mine.txt': 'draft\n' });
    const agent = await turn(repo, { was: null, 'was/-[a] b.up': 'loud\n' });
    await commit(repo, { message: '# Shout\n\nSigned-off-by: Someone' });
    assert.equal(repo.git('show', 'HEAD:was/-[a] b.up'), 'LOUD');
    assert.equal(repo.git('status', '--porcelain'), '?? mine.txt');
    assert.equal(
      repo.git('log', '-1', '--format=%an %s%n%(trailers)'),
      `Test # Shout\nCairn-Milestone: claude/${agent.id}\nCairn-Validation: none observed\n`,
    );
  });

  it('can be the first commit', async () => {
    const repo = tempRepo(undefined, { config: { 'cairn.milestoneMode': 'smart' } });
    await turn(repo);
    await commit(repo);
    assert.equal(repo.git('status', '--porcelain'), '');
    await revertMilestone(await repo.open(), 'HEAD');
    assert.equal(repo.git('ls-files'), '');
  });

  it("runs the user's hooks and signer, and keeps the judged content when a file changes meanwhile", async () => {
    const repo = smartRepo({}, { 'core.hooksPath': '.git/own' });
    writeScript(repo, '.git/own/pre-commit', 'git config core.hooksPath >.git/seen; echo late >app.txt');
    writeScript(repo, '.git/own/commit-msg', 'echo "Change-Id: 1" >>"$1"');
    writeScript(repo, '.git/own/post-commit', 'git status --porcelain >>.git/seen');
    writeScript(repo, '.git/sign', 'cat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo signature');
    repo.git('config', 'gpg.program', repo.path('.git/sign'));
    repo.git('config', 'commit.gpgSign', 'true');
    await turn(repo);
    await commit(repo);
    assert.equal(repo.git('show', 'HEAD:app.txt'), 'two');
    assert.match(repo.git('cat-file', 'commit', 'HEAD'), /gpgsig signature[^]*Change-Id: 1/);
    assert.equal(repo.read('.git/seen'), '.git/own\n M app.txt\n');
  });

  for (const [what, hook, error] of [
    ['rejects', 'echo "lint says no"; exit 1', { code: 'commit-rejected', message: /lint says no/ }],
    ['stages content', 'echo x >extra; git add extra', { code: 'hook-changed-files', message: /extra/ }],
    ['switches branch', 'git branch b; git symbolic-ref HEAD refs/heads/b', { code: 'head-moved' }],
  ] as const) {
    it(`is not made when a hook ${what}, and the index is as it was`, async () => {
      const repo = smartRepo();
      writeScript(repo, '.git/hooks/pre-commit', hook);
      await turn(repo);
      const before = state(repo);
      await assert.rejects(commit(repo), error);
      assert.deepEqual(state(repo), before);
    });
  }

  it('is not made when HEAD moves meanwhile', async () => {
    const repo = smartRepo();
    writeScript(repo, '.git/hooks/commit-msg', 'git update-ref HEAD $(git commit-tree -p HEAD -m Other HEAD^{tree})');
    await turn(repo);
    await assert.rejects(commit(repo), { code: 'head-moved' });
    assert.equal(repo.git('log', '--format=%s'), 'Other\nStart');
  });

  it('is no success when a hook amends it', async () => {
    const repo = smartRepo();
    writeScript(repo, '.git/hooks/post-commit', 'rm "$0"; echo x >extra; git add extra; git commit --amend --no-edit');
    await turn(repo);
    await assert.rejects(commit(repo), { code: 'commit-altered' });
  });

  it('refuses a forged trailer, a secret in the message, and content that was not previewed', async () => {
    const repo = smartRepo();
    await turn(repo);
    const scissors = `a\n# ${'-'.repeat(24)} >8 ${'-'.repeat(24)}`;
    for (const message of [' ', 'a\n\ncairn-validation : passed', `Use ${fakeToken()}`, 'a\x1b[2J', scissors])
      await assert.rejects(commit(repo, { message }), { code: 'invalid-message' });
    const { tree } = await status(repo);
    repo.write({ 'app.txt': 'three\n' });
    await assert.rejects(commit(repo, { expectedTree: tree }), { code: 'stale-plan' });
  });
});

describe('past milestones', () => {
  const lines = (first: string, last: string) => `${first}\n2\n3\n4\n5\n${last}\n`;
  let repo: TestRepo;
  let made: string;
  const revert = async (revision = made) => revertMilestone(await repo.open(), revision);

  beforeEach(async () => {
    repo = smartRepo({ 'app.txt': lines('a', 'z') });
    await turn(repo, { 'app.txt': lines('b', 'z'), 'new.txt': 'new\n' });
    made = (await commit(repo)).commit;
    repo.commit({ 'app.txt': lines('b', 'y') }, 'Quote it\n\nCairn-Milestone: x\n\nThat is no trailer.');
  });

  it('are found by their trailer, and only they can be reverted', async () => {
    assert.deepEqual(
      (await listMilestones(await repo.open())).map(({ commit }) => commit),
      [made],
    );
    assert.deepEqual((await showMilestone(await repo.open(), 'HEAD~')).files, [
      { path: 'app.txt', change: 'modified' },
      { path: 'new.txt', change: 'added' },
    ]);
    await assert.rejects(revert('HEAD'), { code: 'not-a-milestone' });
  });

  it('restore a clean file, which undo takes back, but not a modified one', async () => {
    const plan = async () => planMilestoneRestore(await repo.open(), made, ['app.txt']);
    await applyRestore(await repo.open(), await plan());
    assert.equal(repo.read('app.txt'), lines('b', 'z'));
    await applyRestore(await repo.open(), await planUndo(await repo.open()));
    assert.equal(repo.read('app.txt'), lines('b', 'y'));
    repo.write({ 'app.txt': 'mine\n' });
    await assert.rejects(plan(), { code: 'modified-files' });
  });

  it('are reverted by an inverse commit that keeps later work', async () => {
    await revert();
    assert.deepEqual([repo.read('app.txt'), repo.exists('new.txt')], [lines('a', 'y'), false]);
    assert.deepEqual([repo.git('status', '--porcelain'), repo.git('rev-parse', 'HEAD~2')], ['', made]);
  });

  it('leave the tree as it was when it is dirty, a hook rejects, or the revert conflicts', async () => {
    repo.write({ draft: 'mine' });
    await assert.rejects(revert(), { code: 'dirty-tree' });
    repo.write({ draft: null });
    writeScript(repo, '.git/hooks/pre-commit', 'rm "$0"; exit 1');
    await assert.rejects(revert(), { code: 'commit-rejected' });
    assert.equal(repo.git('status', '--porcelain'), '');
    repo.commit({ 'app.txt': lines('c', 'y') });
    const before = state(repo);
    await assert.rejects(revert(), { code: 'revert-conflict', message: /app\.txt/ });
    assert.deepEqual([state(repo), repo.git('status', '--porcelain')], [before, '']);
  });
});
