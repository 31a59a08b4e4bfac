import assert from 'node:assert/strict';
import { chmodSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { createCheckpoint } from '../../../core/checkpoints/create';
import { applyRestore } from '../../../core/checkpoints/restore/apply';
import { planRestore } from '../../../core/checkpoints/restore/plan';
import { addWorktree, autoCheckpoint, filesOnDisk, numbers, restore, undo } from '../../support/checkpoints';
import { tempFolder } from '../../support/environment';
import { tempRepo } from '../../support/repo';
import { skipOnWindows } from '../../support/skip';

/** Saves, makes `change`, and checks that a restore and its undo are both exact. */
async function roundTrip(repo, change, options?) {
  const saved = filesOnDisk(repo);
  const { id } = await repo.checkpoint();
  await change();
  const changed = filesOnDisk(repo);
  assert.notDeepEqual(changed, saved);
  const result = await restore(repo, id, options);
  assert.deepEqual(filesOnDisk(repo), saved);
  await undo(repo);
  assert.deepEqual(filesOnDisk(repo), changed);
  return result;
}

/** Over a gigabyte that takes no space. */
function fillHugeFolder(repo) {
  for (let count = 0; count < 60; count++) {
    repo.write({ [`node_modules/${count}`]: '' });
    truncateSync(repo.path(`node_modules/${count}`), 19 * 2 ** 20);
  }
}

function conflicted() {
  const repo = tempRepo({ a: 'base' });
  repo.git('checkout', '-b', 'side');
  repo.commit({ a: 'side' });
  repo.git('checkout', 'main');
  repo.commit({ a: 'main' });
  assert.throws(() => repo.git('merge', 'side'));
  return repo;
}

describe('restoring a Checkpoint', () => {
  it('deletes small new files, which undo brings back, and keeps a large one', async () => {
    const repo = tempRepo({ a: '1' }, { config: { 'cairn.maxFileSize': '1k' } });
    await repo.checkpoint();
    repo.write({ 'new/small': 'small', large: Buffer.alloc(2000) });
    const { deleted, kept } = await restore(repo, 1);
    assert.deepEqual([deleted, kept], [['new/small'], [{ path: 'large', reason: 'too-large' }]]);
    assert.deepEqual([repo.exists('new'), repo.read('large').length], [false, 2000]);
    await undo(repo);
    assert.equal(repo.read('new/small'), 'small');
  });

  it('keeps a folder that was ignored since', async () => {
    const repo = tempRepo({ '.gitignore': '' });
    await repo.checkpoint();
    repo.write({ '.gitignore': 'data/', 'data/rows': '1,2' });
    await restore(repo, 1);
    assert.deepEqual([repo.read('.gitignore'), repo.read('data/rows')], ['', '1,2']);
  });

  it('takes the files back past commits, and leaves HEAD', async () => {
    const repo = tempRepo({ a: '1' });
    const { headChanged } = await roundTrip(repo, () => [repo.commit({ a: '2' }), repo.commit({ b: '3' }, 'Last')]);
    assert.deepEqual([headChanged, repo.git('log', '-1', '--format=%s')], [true, 'Last']);
  });

  it('touches staging only when asked', async () => {
    const repo = tempRepo({ a: '1' });
    repo.write({ a: 'staged', soon: 'x' });
    repo.git('add', 'a');
    repo.git('add', '-N', 'soon');
    repo.write({ a: 'working' });
    const index = readFileSync(repo.path('.git/index'));
    await roundTrip(repo, () => repo.write({ a: 'later' }));
    assert.deepEqual(readFileSync(repo.path('.git/index')), index);
    repo.git('add', '-A');
    await restore(repo, 1, { staged: true });
    assert.deepEqual([repo.git('show', ':a'), repo.git('status', '-s')], ['staged', 'MM a\n A soon']);
    await undo(repo);
    assert.deepEqual([repo.git('show', ':a'), repo.git('status', '-s')], ['later', 'M  a\nA  soon']);
  });

  it('refuses a plan that has gone stale', async () => {
    const repo = tempRepo({ a: '1' });
    await repo.checkpoint();
    repo.write({ a: '2' });
    const plan = await planRestore(await repo.open(), '1');
    repo.write({ a: '3' });
    await assert.rejects(applyRestore(await repo.open(), plan), { code: 'stale-plan' });
    assert.equal(repo.read('a'), '3');
  });

  it('writes nothing when an object is missing', async () => {
    const repo = tempRepo({ a: '1', z: 'lost' });
    await repo.checkpoint();
    repo.write({ a: '2', z: '2' });
    rmSync(repo.path(`.git/objects/${repo.git('rev-parse', 'HEAD:z').replace(/^../, '$&/')}`));
    await assert.rejects(restore(repo, 1), { code: 'missing-object' });
    assert.deepEqual(filesOnDisk(repo), { a: 'file 2', z: 'file 2' });
  });

  it('names submodules, nested repositories and worktrees, and leaves them alone', async () => {
    const [repo, other] = [tempRepo({ a: '1' }), tempRepo({ x: '1' })];
    repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', other.root, 'sub');
    repo.commit();
    await repo.checkpoint();
    repo.git('init', 'empty');
    repo.git('clone', other.root, 'clone');
    addWorktree(repo, repo.path('tree'));
    repo.write({ 'sub/x': 'dirty', 'empty/x': 'x', 'clone/x': 'dirty', 'tree/a': 'dirty', a: '2' });
    const before = filesOnDisk(repo);
    const { skipped } = await createCheckpoint(await repo.open(), { kind: 'manual' });
    const { kept } = await restore(repo, 1);
    for (const list of [skipped, kept])
      assert.deepEqual(list.map(({ path }) => path).sort(), ['clone', 'empty', 'sub', 'tree']);
    assert.deepEqual(filesOnDisk(repo), { ...before, a: 'file 1' });
  });

  it('works with no commit and no identity', async () => {
    const repo = tempRepo(undefined, { config: { 'user.useConfigOnly': 'true' } });
    for (const key of ['user.name', 'user.email']) repo.git('config', '--unset', key);
    repo.write({ a: '1' });
    await roundTrip(repo, () => repo.write({ a: null, b: '2' }), { staged: true });
  });

  for (const objectFormat of ['sha1', 'sha256']) {
    it(`survives garbage collection under ${objectFormat}`, async () => {
      const repo = tempRepo({ a: '1' }, { objectFormat });
      repo.write({ a: 'staged' });
      repo.git('add', 'a');
      repo.write({ a: 'working' });
      const change = () => {
        repo.git('reset', '--hard');
        repo.git('gc', '--prune=now');
      };
      await roundTrip(repo, change, { staged: true });
      assert.equal(repo.git('fsck', '--strict', '--no-dangling'), '');
      assert.equal(repo.git('for-each-ref', '--format=%(objecttype)', 'refs/checkpoints'), 'commit\ncommit\ncommit');
    });
  }

  it("needs nobody's index.lock, except to restore staging", async () => {
    const repo = tempRepo({ a: '1' });
    await repo.checkpoint();
    repo.commit({ a: '2' });
    repo.write({ '.git/index.lock': '' });
    await roundTrip(repo, () => repo.write({ a: '3' }));
    await assert.rejects(restore(repo, 1, { staged: true }), { code: 'index-locked' });
    assert.deepEqual([repo.read('a'), repo.exists('.git/index.lock')], ['3', true]);
  });

  it('gives each worktree its own list, latest and undo', async () => {
    const repo = tempRepo({ a: '1' });
    const linked = addWorktree(repo);
    await linked.checkpoint();
    repo.write({ a: 'main' });
    await repo.checkpoint();
    linked.write({ a: 'linked' });
    await restore(linked, 'latest');
    assert.deepEqual([linked.read('a'), await numbers(linked), await numbers(repo)], ['1', [2, 1], [1]]);
    await assert.rejects(undo(repo), { code: 'nothing-to-undo' });
    repo.git('worktree', 'remove', linked.root);
    assert.deepEqual(await numbers(addWorktree(repo, linked.root)), []);
  });

  it('skips a huge file, and refuses a huge folder by name', async () => {
    const repo = tempRepo({ a: '1' });
    repo.write({ huge: '' });
    truncateSync(repo.path('huge'), 2 ** 32 + 5);
    assert.deepEqual((await autoCheckpoint(repo)).skipped, [{ path: 'huge', reason: 'too-large' }]);
    fillHugeFolder(repo);
    await assert.rejects(repo.checkpoint(), { code: 'checkpoint-too-large', message: /node_modules/ });
  });

  it('undoes, and redoes, a restore that un-ignored a huge folder', async () => {
    const repo = tempRepo({ a: '1' });
    await repo.checkpoint();
    repo.write({ '.gitignore': 'node_modules/', a: '2' });
    fillHugeFolder(repo);
    await restore(repo, 1);
    await undo(repo);
    assert.deepEqual([repo.read('a'), repo.read('.gitignore')], ['2', 'node_modules/']);
    await undo(repo);
    assert.deepEqual([repo.read('a'), readdirSync(repo.path('node_modules')).length], ['1', 60]);
  });

  it('brings back the ignore rule of a huge folder', async () => {
    const repo = tempRepo({ '.gitignore': 'node_modules/' });
    fillHugeFolder(repo);
    await repo.checkpoint();
    repo.write({ '.gitignore': null, stray: 'x' });
    const { written, deleted, kept } = await restore(repo, 'latest');
    assert.deepEqual([written, deleted], [['.gitignore'], ['stray']]);
    assert.deepEqual(kept, [{ path: 'node_modules', reason: 'over-limit' }]);
  });

  it('sees hidden edits, and no deletion in a sparse checkout', async () => {
    const repo = tempRepo({ 'in/a': '1', 'in/b': '1', 'out/c': '1' });
    repo.git('sparse-checkout', 'set', 'in');
    repo.git('update-index', '--assume-unchanged', 'in/a');
    repo.git('update-index', '--skip-worktree', 'in/b');
    repo.write({ 'in/a': 'edit', 'in/b': 'edit' });
    const { safety } = await roundTrip(repo, () => repo.write({ 'in/a': 'later', 'in/b': 'later' }));
    assert.equal(repo.git('show', `${safety}:out/c`), '1');
  });

  it('never calls the signer', async () => {
    const repo = tempRepo({ a: '1' });
    repo.write({ '.git/signer': '#!/bin/sh\ntouch "$0.called"; exit 1' });
    chmodSync(repo.path('.git/signer'), 0o755);
    repo.git('config', 'commit.gpgSign', 'true');
    repo.git('config', 'gpg.program', repo.path('.git/signer'));
    await roundTrip(repo, () => repo.write({ a: '2' }));
    assert.ok(!repo.exists('.git/signer.called'));
  });

  for (const committed of [false, true]) {
    it(`round-trips odd names, links and modes, ${committed ? 'committed' : 'untracked'}`, async function () {
      skipOnWindows(this, 'a name cannot hold a colon or a line break');
      const [repo, outside] = [tempRepo(), tempFolder()];
      const names = ['日本語', 'a b', 'line\nbreak', '-dash', '[x]', ':colon', 'file', 'folder/x'];
      repo.write(Object.fromEntries(names.map((name) => [name, name])));
      symlinkSync('file', repo.path('link'));
      chmodSync(repo.path('-dash'), 0o755);
      if (committed) repo.commit();
      await roundTrip(repo, () => {
        repo.write(Object.fromEntries([...names, 'folder', 'link'].map((name) => [name, null])));
        repo.write({ 'file/inside': 'x', link: 'plain', '-dash': '-dash', ':(top)new': 'x' });
        for (const name of ['folder', 'a b']) symlinkSync(outside, repo.path(name));
      });
      assert.deepEqual(readdirSync(outside), []);
    });
  }

  it('gives back the same line endings', async () => {
    const repo = tempRepo({ '.gitattributes': '* text=auto', a: '1\n' }, { config: { 'core.autocrlf': 'input' } });
    repo.write({ a: 'x\r\ny\n', b: 'x\r\n' });
    await roundTrip(repo, () => repo.commit({ a: 'x\ny\r\n', b: 'x\n' }));
  });

  it('gives back content and not a pointer, and undoes exactly under a filter that drops content', async () => {
    const config = {
      'filter.f.clean': 'sed -e /local/d -e s/content/pointer/',
      'filter.f.smudge': 'sed s/pointer/content/',
    };
    const repo = tempRepo({ '.gitattributes': 'a filter=f', a: 'content 1\n' }, { config });
    await roundTrip(repo, () => repo.commit({ a: 'content 2\nlocal\n' }));
  });

  it('leaves a merge in conflict, and can bring its stages back', async () => {
    const repo = conflicted();
    const state = () => [repo.git('ls-files', '--stage'), repo.read('.git/MERGE_HEAD')];
    const before = state();
    await roundTrip(repo, () => repo.write({ a: 'resolved' }));
    assert.deepEqual(state(), before);
    repo.git('add', 'a');
    await restore(repo, 1, { staged: true });
    assert.deepEqual(state(), before);
    await undo(repo);
    assert.equal(repo.git('show', ':a'), 'resolved');
  });

  it('touches no stash, and stores no duplicate', async () => {
    const repo = tempRepo({ a: '1' }, { config: { 'cairn.maxCheckpoints': '2' } });
    repo.write({ a: 'mine' });
    repo.git('stash');
    const stashes = repo.git('stash', 'list', '--format=%H');
    await autoCheckpoint(repo);
    repo.write({ a: '2' });
    for (let turn = 0; turn < 10; turn++) await autoCheckpoint(repo);
    assert.deepEqual([await numbers(repo), repo.git('stash', 'list', '--format=%H')], [[2, 1], stashes]);
  });

  it('covers every type of file', async () => {
    const files = (byte) =>
      Object.fromEntries(['a.sql', 'b.lock', 'c.png'].map((n) => [n, Buffer.from([0, 255, byte])]));
    const repo = tempRepo(files(1));
    repo.write(files(2));
    await roundTrip(repo, () => repo.write(files(3)));
  });

  it('brings back a folder that became a looping link', async () => {
    const repo = tempRepo({ 'd/committed': '1' });
    await roundTrip(repo, () => {
      repo.write({ 'd/staged': '1' });
      repo.git('add', '-A');
      repo.write({ d: null });
      symlinkSync('d', repo.path('d'));
    });
  });

  it('keeps the flags of what it restages', async () => {
    const repo = tempRepo({ a: '1', b: '1' });
    await repo.checkpoint();
    repo.commit({ a: '2', b: '2' });
    repo.git('update-index', '--assume-unchanged', 'a');
    repo.git('update-index', '--skip-worktree', 'b');
    await restore(repo, 1, { staged: true });
    assert.deepEqual([repo.git('show', ':a'), repo.git('ls-files', '-v')], ['1', 'h a\nS b']);
  });

  it('can try an undo again after a bad setting stopped it', async () => {
    const repo = tempRepo({ a: '1' });
    await repo.checkpoint();
    repo.write({ a: '2' });
    await restore(repo, 1);
    repo.git('config', 'cairn.maxCheckpoints', 'lots');
    await assert.rejects(undo(repo), { code: 'invalid-setting' });
    repo.git('config', '--unset', 'cairn.maxCheckpoints');
    await undo(repo);
    assert.equal(repo.read('a'), '2');
  });

  it('saves an ignored file before overwriting it', async () => {
    const repo = tempRepo({ '.gitignore': '' });
    repo.write({ local: 'old' });
    await roundTrip(repo, () => repo.write({ '.gitignore': 'local', local: 'precious' }));
  });

  it('keeps permissions, and undo gives a deleted file its own back', async function () {
    skipOnWindows(this, 'files have no modes');
    const repo = tempRepo({ a: '1' });
    await repo.checkpoint();
    repo.write({ a: '2', key: 'private' });
    chmodSync(repo.path('a'), 0o740);
    chmodSync(repo.path('key'), 0o600);
    const mode = (name) => statSync(repo.path(name)).mode & 0o777;
    await restore(repo, 1);
    assert.equal(mode('a'), 0o640);
    await undo(repo);
    assert.deepEqual([mode('a'), mode('key')], [0o740, 0o600]);
  });

  it('undoes only the paths that the restore touched', async () => {
    const repo = tempRepo({ a: '1', b: '1' });
    await repo.checkpoint();
    repo.write({ a: '2' });
    await restore(repo, 1);
    repo.write({ b: 'since', c: 'since' });
    await undo(repo);
    assert.deepEqual(filesOnDisk(repo), { a: 'file 2', b: 'file since', c: 'file since' });
  });

  it('undoes the staging of a path that pushed a file out of the index', async () => {
    const repo = tempRepo({ 'a/b': '1' });
    await repo.checkpoint();
    repo.write({ a: null });
    repo.write({ a: 'staged only' });
    repo.git('add', '-A');
    repo.write({ a: null });
    await restore(repo, 1, { staged: true, paths: ['a/b'] });
    await undo(repo);
    assert.equal(repo.git('show', ':a'), 'staged only');
  });
});
