import assert from 'node:assert/strict';
import { renameSync, utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { createCheckpoint } from '../../../core/checkpoints/create';
import { findDrift } from '../../../core/checkpoints/drift';
import { fingerprintId } from '../../../core/checkpoints/fingerprint';
import { applyRestore } from '../../../core/checkpoints/restore/apply';
import { planRevert } from '../../../core/history/revert';
import { whyLine } from '../../../core/history/blame';
import { readPoints } from '../../../core/points/log';
import { lineHash } from '../../../core/recording/changes';
import { restore } from '../../support/checkpoints';
import { tempRepo, TestRepo } from '../../support/repo';
import { dropCheckpoints, turnIn } from '../../support/turns';

const plan = async (repo, point) => planRevert(await repo.open(), point);
const revert = async (repo, point) => applyRestore(await repo.open(), await plan(repo, point));
const changesOf = async (repo, point) => (await readPoints(await repo.open(), [point]))[0].manifest.changes;
const paths = (list) => list.map(({ path }) => path);
const SMALL_LIMIT = { config: { 'cairn.maxFileSize': '1k' } };
const [LARGE, TRIMMED] = ['row\n'.repeat(300), 'row\n'.repeat(200)];

describe('what a turn did where a Checkpoint could not see', () => {
  it('is not the adding of files that were ignored, nor the deleting of one that is ignored now', async () => {
    const repo = tempRepo({ '.gitignore': '.env\ndata/\n' });
    repo.write({ '.env': 'A=1\n', 'data/rows': '1\n', notes: 'mine\n' });
    const point = await turnIn(repo, 'Tidy', () => {
      // Written anew, so that only the rules can tell.
      repo.write({ '.env': null });
      repo.write({ '.gitignore': 'notes\n', '.env': 'A=1\nB=2\n', added: 'x\n' });
    });
    assert.deepEqual(paths((await changesOf(repo, point)).files), ['.gitignore', 'added']);
    const { written, deleted, kept } = await revert(repo, point);
    assert.deepEqual(
      [written, deleted, paths(kept).sort()],
      [['.gitignore'], ['added'], ['.env', 'data/rows', 'notes']],
    );
  });

  it('is not the adding of a file that was forced in, moved out of an ignored place or excluded elsewhere', async () => {
    const repo = tempRepo({ '.gitignore': '*.key\n', tracked: 'one\n' });
    repo.write({ 'a.key': '1', 'b.key': '2', '.git/info/exclude': 'mine\n', mine: '3' });
    repo.write({ 'cache/.gitignore': '*\n', 'cache/x': '4' });
    const point = await turnIn(repo, 'Tidy', () => {
      repo.git('add', '--force', 'a.key');
      repo.git('mv', 'tracked', 'renamed');
      renameSync(repo.path('b.key'), repo.path('b.txt'));
      repo.write({ '.git/info/exclude': '', 'cache/.gitignore': null });
    });
    assert.deepEqual(paths((await changesOf(repo, point)).files), ['renamed', 'tracked']);
  });

  for (const [name, file] of [
    ['.git/info/exclude', '.git/info/exclude'],
    ['core.excludesFile', '.git/mine'],
  ]) {
    it(`is not the adding of a file that ${name} hid, to a revert or a restore`, async () => {
      const repo = tempRepo({ app: 'one\n' }, { config: { 'core.excludesFile': '.git/mine' } });
      // The files look the same afterwards, so only the rule tells this Checkpoint from the turn's baseline.
      await createCheckpoint(await repo.open(), { kind: 'auto' });
      repo.write({ [file]: '# Local\r\n/.env\r\n', '.env': 'A=1\n' });
      const point = await turnIn(repo, 'Tidy', () => {
        repo.write({ '.env': null });
        repo.write({ [file]: null, '.env': 'A=1\nB=2\n', added: 'x\n' });
      });
      const { files, baseline } = await changesOf(repo, point);
      assert.deepEqual(paths(files), ['added']);
      for (const { deleted, kept } of [await plan(repo, point), await restore(repo, baseline)])
        assert.deepEqual([deleted, paths(kept)], [['added'], ['.env']]);
    });
  }

  it('cannot be reverted in a file that was over the limit, even once the Checkpoints are gone', async () => {
    const repo = tempRepo({ data: 'row\n', app: 'one\n' }, SMALL_LIMIT);
    repo.write({ data: LARGE, untracked: LARGE });
    const alone = await turnIn(repo, 'Trim', { data: TRIMMED });
    const mixed = await turnIn(repo, 'Trim more', { untracked: TRIMMED, app: 'two\n' });
    const { written, deleted, kept } = await revert(repo, mixed);
    assert.deepEqual([written, deleted, kept], [['app'], [], [{ path: 'untracked', reason: 'unseen-before' }]]);
    dropCheckpoints(repo);
    await assert.rejects(plan(repo, alone), { code: 'revert-uncaptured', message: /data: its earlier content/ });
  });

  it('is not the adding of the files of a repository that stopped being one', async () => {
    const repo = tempRepo({ app: 'one\n' });
    repo.git('clone', '--quiet', '.', 'vendor');
    const inside = await turnIn(repo, 'Patch it', { 'vendor/app': 'patched\n' });
    assert.deepEqual((await plan(repo, inside)).kept, [{ path: 'vendor', reason: 'nested-repository' }]);
    const point = await turnIn(repo, 'Vendor it', { 'vendor/.git': null, app: 'two\n' });
    const { written, deleted, kept } = await revert(repo, point);
    assert.deepEqual([written, deleted, kept], [['app'], [], [{ path: 'vendor', reason: 'repository' }]]);
  });

  it('is named where it made a repository', async () => {
    const repo = tempRepo({ app: 'one\n' });
    repo.git('init', '--quiet', 'earlier');
    const point = await turnIn(repo, 'Scaffold', () => {
      repo.git('init', '--quiet', 'web');
      repo.write({ 'web/index.js': '', app: 'two\n' });
    });
    assert.deepEqual((await plan(repo, point)).kept, [{ path: 'web', reason: 'repository' }]);
  });

  it('is named in a submodule, where each further edit is drift too', async () => {
    const repo = tempRepo({ app: 'one\n' });
    repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', tempRepo({ lib: '1\n' }).root, 'sub');
    repo.commit({ 'sub/lib': '22\n' });
    const { checkpoint, fingerprint } = await createCheckpoint(await repo.open(), { kind: 'savepoint' });
    const drift = async () => (await findDrift(await repo.open(), fingerprintId(fingerprint), checkpoint.id)).drift;
    assert.deepEqual(await drift(), []);
    const point = await turnIn(repo, 'Patch it', { 'sub/lib': '333\n' });
    await assert.rejects(plan(repo, point), { message: /sub: a submodule.*not covered/ });
    assert.deepEqual(await drift(), [{ path: 'sub', change: 'modified' }]);
  });

  it('is listed, credited and reverted in files that are hidden from Git or outside the sparse cone', async () => {
    const line = 'const timeoutInSeconds = 30;\n';
    const repo = tempRepo({ skip: 'one\n', assumed: 'one\n', 'in/a': 'a\n', 'out/b': 'b\n' });
    repo.git('update-index', '--skip-worktree', 'skip');
    repo.git('update-index', '--assume-unchanged', 'assumed');
    repo.write({ skip: 'local\n' });
    const point = await turnIn(repo, 'Set it', { skip: `local\n${line}`, assumed: 'two\n' });
    assert.equal((await whyLine(await repo.open(), { file: 'skip', line: 2 }))?.point, point);
    await revert(repo, point);
    assert.deepEqual([repo.read('skip'), repo.read('assumed')], ['local\n', 'one\n']);

    repo.git('sparse-checkout', 'set', 'in');
    await revert(repo, await turnIn(repo, 'Outside', { 'out/b': 'changed\n' }));
    assert.equal(repo.read('out/b'), 'b\n');
  });

  it('is listed outside the sparse cone of a partial clone, which lacks the earlier version and the rules', async () => {
    const files = { top: 'a\n', 'out/b': 'b\n', 'out/.gitignore': '*.log\n', 'out/.gitattributes': '* text\n' };
    const origin = tempRepo(files, { config: { 'uploadpack.allowFilter': 'true' } });
    origin.git('clone', '--quiet', '--sparse', '--filter=blob:none', pathToFileURL(origin.root).href, 'clone');
    const repo = new TestRepo(origin.path('clone'));
    repo.git('sparse-checkout', 'init', '--cone');
    const point = await turnIn(repo, 'Outside', { 'out/b': 'changed\n', 'out/new': 'one\r\n' });
    assert.deepEqual(paths((await changesOf(repo, point)).files).sort(), ['out/b', 'out/new']);

    repo.git('cat-file', '-e', 'HEAD:out/.gitignore');
    const later = await turnIn(repo, 'Again', { 'out/debug.log': '', 'out/more': '' });
    assert.deepEqual(paths((await changesOf(repo, later)).files), ['out/more']);
    await revert(repo, point);
    assert.deepEqual([repo.read('out/b'), repo.exists('out/new')], ['b\n', false]);
  });

  it('includes a file made in the second of the last scan, where another is hidden from Git', async () => {
    const repo = tempRepo({ 'src/hidden': 'one\n' }, { config: { 'core.trustCtime': 'false' } });
    repo.git('update-index', '--assume-unchanged', 'src/hidden');
    await repo.checkpoint();
    // A folder that changes twice in one second looks unchanged to Git.
    const second = Math.ceil(Date.now() / 1000) + 2;
    const date = () => utimesSync(repo.root, second, second);
    date();
    const point = await turnIn(repo, 'Add', async () => {
      repo.write({ added: 'x\n' });
      date();
      await sleep((second + 1.1) * 1000 - Date.now());
    });
    assert.deepEqual(paths((await changesOf(repo, point)).files), ['added']);
  });

  it('is told by the Checkpoints of a Point that lists it wrongly, as version 0.1.0 did', async () => {
    const secret = 'DATABASE_NAME=orders_production\n';
    const repo = tempRepo({ '.gitignore': 'local\n', data: 'row\n', skip: 'one\n' }, SMALL_LIMIT);
    repo.git('clone', '--quiet', '.', 'vendor');
    repo.git('update-index', '--skip-worktree', 'skip');
    repo.write({ local: secret, data: LARGE, skip: 'mine\n' });
    const files = [];
    const edit = () => {
      repo.git('update-index', '--no-skip-worktree', 'skip');
      repo.write({ '.gitignore': '', data: TRIMMED, skip: 'theirs\n', 'vendor/.git': null });
      for (const path of ['.gitignore', 'data', 'skip', 'local', 'vendor/data']) {
        const before = /local|vendor/.test(path) ? null : repo.git('rev-parse', `HEAD:${path}`);
        const added =
          path === 'local' ? { hunks: [[0, 0, 1, 1]], lines: [lineHash(secret)] } : { hunks: [], lines: [] };
        files.push({ path, before, after: repo.git('hash-object', path), ...added });
      }
    };
    const point = await turnIn(repo, 'Tidy', edit, { files, uncaptured: undefined });
    assert.equal(await whyLine(await repo.open(), { file: 'local', line: 1 }), undefined);
    const { written, deleted, kept } = await revert(repo, point);
    assert.deepEqual([written, deleted, paths(kept)], [['.gitignore'], [], ['data', 'skip', 'local', 'vendor/data']]);
  });
});
