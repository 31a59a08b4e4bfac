import assert from 'node:assert/strict';
import { chmodSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import { applyRestore } from '../../../core/checkpoints/restore/apply';
import { listRestore, summarizeRestore } from '../../../core/checkpoints/restore/describe';
import { changesNothing } from '../../../core/checkpoints/restore/model';
import { planUndo } from '../../../core/checkpoints/restore/plan';
import { listCheckpoints } from '../../../core/checkpoints/store';
import { describeDependents } from '../../../core/history/dependents';
import { planRevert } from '../../../core/history/revert';
import { restore, undo } from '../../support/checkpoints';
import { tempRepo } from '../../support/repo';
import { skipOnWindows } from '../../support/skip';
import { dropCheckpoints, turnIn } from '../../support/turns';

const plan = async (repo, point) => planRevert(await repo.open(), point);
const revert = async (repo, point) => applyRestore(await repo.open(), await plan(repo, point));
const TEXT = 'a\nb\nc\nd\ne\n';

describe('reverting a turn', () => {
  it('takes back every kind of change, keeps later edits, and can be undone', async () => {
    const repo = tempRepo({ edited: TEXT, deleted: 'gone\n', old: '1\n2\n3\n', binary: '\0one', swapped: 'file\n' });
    const point = await turnIn(repo, 'Change it all', () => {
      repo.write({ edited: TEXT.replace('a', 'A'), deleted: null, old: null, moved: '1\n2\n3\n', binary: '\0two' });
      repo.write({ swapped: null, 'swapped/inner': 'x\n', 'new/added': 'x\n' });
    });
    repo.write({ edited: 'A\nb\nc\nd\nE\n', moved: '1\n2\n3\n4\n' });
    assert.deepEqual((await revert(repo, point)).deleted, ['moved', 'new/added', 'swapped/inner']);
    assert.deepEqual(
      ['edited', 'deleted', 'old', 'binary', 'swapped'].map((name) => repo.read(name)),
      ['a\nb\nc\nd\nE\n', 'gone\n', '1\n2\n3\n4\n', '\0one', 'file\n'],
    );
    await applyRestore(await repo.open(), await planUndo(await repo.open()));
    assert.deepEqual([repo.read('edited'), repo.exists('old')], ['A\nb\nc\nd\nE\n', false]);
  });

  it('says in which files later edits are kept', async () => {
    const repo = tempRepo({ edited: TEXT, untouched: TEXT });
    const changed = TEXT.replace('a', 'A');
    const point = await turnIn(repo, 'Capitals', { edited: changed, untouched: changed });
    repo.write({ edited: `${changed}f\n` });
    const planned = await plan(repo, point);
    assert.equal(summarizeRestore(planned, 'planned'), '1 file to be written, 1 to be merged');
    assert.deepEqual(listRestore(planned), ['write   untouched', 'merge   edited (later edits stay)']);
    const { written, merged } = await revert(repo, point);
    assert.deepEqual([written, merged], [['edited', 'untouched'], ['edited']]);
  });

  it('takes back a mode and a link', async function () {
    skipOnWindows(this, 'files have no executable bit');
    const repo = tempRepo({ run: TEXT });
    symlinkSync('one', repo.path('link'));
    const point = await turnIn(repo, 'Relink', () => {
      chmodSync(repo.path('run'), 0o755);
      repo.git('clean', '-fq', 'link');
      symlinkSync('two', repo.path('link'));
    });
    repo.write({ run: 'later\n' });
    await revert(repo, point);
    assert.deepEqual(
      [statSync(repo.path('run')).mode & 0o111, repo.read('run'), readlinkSync(repo.path('link'))],
      [0, 'later\n', 'one'],
    );
  });

  it('keeps the bytes of other lines under autocrlf and a filter, and runs no merge driver', async () => {
    const config = {
      'core.autocrlf': 'true',
      'filter.swap.clean': 'tr a-e v-z',
      'filter.swap.smudge': 'tr v-z a-e',
      'merge.own.driver': 'touch ran',
    };
    const start = {
      '.gitattributes': 'filtered filter=swap -text\n* merge=own\n',
      mixed: 'a\nb\r\nc\nd\r\n',
      filtered: TEXT,
    };
    const repo = tempRepo(start, { config });
    const point = await turnIn(repo, 'Edit', { mixed: '1\nb\r\nc\nd\r\n', filtered: TEXT.replace('a', '1') });
    repo.write({ mixed: '1\nb\r\nc\n2\r\n', filtered: '1\nb\nc\nd\n2\n' });
    await revert(repo, point);
    assert.deepEqual(
      [repo.read('mixed'), repo.read('filtered'), repo.exists('ran')],
      ['a\nb\r\nc\n2\r\n', 'a\nb\nc\nd\n2\n', false],
    );
  });

  it('finds nothing to do for a turn that is reverted already', async () => {
    const repo = tempRepo({ edited: TEXT, deleted: 'x\n' });
    const point = await turnIn(repo, 'Edit', { edited: `top\n${TEXT}`, deleted: null, added: 'y\n' });
    await revert(repo, point);
    repo.write({ edited: `${TEXT}later\n` });
    assert.ok(changesNothing(await plan(repo, point)));
  });

  it('finds nothing to do either where the turn renamed a file that was edited since', async () => {
    const repo = tempRepo({ old: TEXT, other: '1\n2\n3\n4\n' });
    const point = await turnIn(repo, 'Rename', { old: null, moved: TEXT, other: null, edited: '0\n2\n3\n4\n' });
    repo.write({ moved: `${TEXT}later\n`, edited: '0\n2\n3\n4\n5\n' });
    await revert(repo, point);
    assert.deepEqual([repo.read('old'), repo.read('other')], [`${TEXT}later\n`, '1\n2\n3\n4\n5\n']);
    assert.ok(changesNothing(await plan(repo, point)));
  });

  it('does not take for its work a revert that was made while it was under way', async () => {
    const repo = tempRepo({ shared: TEXT, theirs: 'one\n' });
    const earlier = await turnIn(repo, 'Earlier', { shared: 'a\nb\nC\nd\ne\n', theirs: 'two\n', added: 'x\n' });
    const point = await turnIn(repo, 'Later', async () => {
      repo.write({ shared: 'A\nb\nC\nd\ne\n' });
      await revert(repo, earlier);
      repo.write({ shared: 'A\nb\nc\nd\nE\n' });
    });
    const { written, deleted } = await revert(repo, point);
    assert.deepEqual([written, deleted, repo.read('shared')], [['shared'], [], TEXT]);
  });

  it('nor a restore, whatever the line endings, and keeps the work that an undo brought back', async () => {
    const repo = tempRepo({ file: 'one\r\n', other: 'one\r\n' }, { config: { 'core.autocrlf': 'true' } });
    const { id } = await repo.checkpoint();
    repo.write({ other: 'two\r\n' });
    assert.ok(changesNothing(await plan(repo, await turnIn(repo, 'Idle', () => restore(repo, id)))));
    const point = await turnIn(repo, 'Edit', async () => {
      repo.write({ file: 'two\r\n' });
      await restore(repo, id);
      await undo(repo);
    });
    assert.deepEqual([(await revert(repo, point)).written, repo.read('file')], [['file'], 'one\r\n']);
  });

  it('is named as depending on its Checkpoints', async () => {
    const repo = tempRepo({ file: TEXT });
    await turnIn(repo, 'Empty it', { file: '' });
    await repo.checkpoint();
    const open = await repo.open();
    const [manual, after, before] = await Promise.all(
      (await listCheckpoints(open)).map(async (each) => (await describeDependents(open, [each])).join()),
    );
    assert.equal(manual, '');
    assert.match(after, /"Empty it" can no longer be rewound to, and may no longer be reverted/);
    assert.match(before, /"Empty it" may no longer be reverted/);
  });

  it('names every file in conflict', async () => {
    const repo = tempRepo({ same: TEXT, gone: TEXT, binary: '\0a', fine: TEXT, back: 'x\n' });
    const point = await turnIn(repo, 'Edit', {
      same: 'x\n',
      gone: 'x\n',
      binary: '\0b',
      fine: 'x\n',
      added: '1\n',
      back: null,
    });
    repo.write({ same: 'y\n', gone: null, binary: '\0c', added: '2\n', back: 'other\n' });
    await assert.rejects(plan(repo, point), {
      code: 'revert-conflict',
      message: /5 files.*\n {2}added: .*\n {2}back: .*\n {2}binary: .*\n {2}gone: .*\n {2}same: .*$/,
    });
  });

  it('takes back only the given paths, and refuses one that the turn did not change', async () => {
    const repo = tempRepo({ 'src/a': TEXT, b: TEXT });
    const point = await turnIn(repo, 'Edit', { 'src/a': 'x\n', b: 'x\n' });
    repo.write({ b: 'conflicts\n' });
    const open = await repo.open();
    assert.deepEqual((await planRevert({ ...open, cwd: repo.path('src') }, point, { paths: ['.'] })).written, [
      'src/a',
    ]);
    await assert.rejects(planRevert(open, point, { paths: ['src', 'c'] }), { code: 'unknown-path' });
  });

  it('writes conflict markers on request, but not into a binary file nor twice, and can be undone', async () => {
    const repo = tempRepo({ same: TEXT, gone: 'old\n', back: 'old', binary: '\0a' });
    const point = await turnIn(repo, 'Edit', {
      same: 'A\nb\nc\nd\nE\n',
      gone: 'x\n',
      back: null,
      added: '1\n',
      binary: '\0b',
    });
    const later = { added: '2\r\n', back: 'new', gone: null, same: 'mine\nb\nc\nd\nE\n' };
    repo.write({ ...later, binary: '\0c' });
    const [open, paths] = [await repo.open(), Object.keys(later)];
    await assert.rejects(planRevert(open, point, { merge: true }), {
      message: /1 file.*\n {2}binary/,
      next: undefined,
    });
    const result = await applyRestore(open, await planRevert(open, point, { merge: true, paths }));
    const marked = (now, then) => `<<<<<<< now\n${now}=======\n${then}>>>>>>> before turn ${point.slice(0, 8)}\n`;
    assert.deepEqual(result.conflicted, paths);
    assert.deepEqual(
      paths.map((path) => repo.read(path)),
      [
        marked('2\n', '').replaceAll('\n', '\r\n'),
        marked('new\n', 'old\n'),
        marked('', 'old\n'),
        `${marked('mine\n', 'a\n')}b\nc\nd\ne\n`,
      ],
    );
    await assert.rejects(planRevert(open, point, { merge: true, paths }), {
      message: /still has the conflict markers/,
    });
    await undo(repo);
    assert.deepEqual(
      paths.map((path) => (repo.exists(path) ? repo.read(path) : null)),
      Object.values(later),
    );
  });

  it('warns of another Session, and refuses a stale plan or a turn whose versions are gone', async () => {
    const repo = tempRepo({ file: TEXT });
    const point = await turnIn(repo, 'Edit', { file: TEXT.replace('a', 'A') }, { concurrent: true });
    const stale = await plan(repo, point);
    assert.match(stale.warnings.join(), /Another Session/);
    repo.write({ file: 'A\nb\nc\nd\nE\n' });
    await assert.rejects(applyRestore(await repo.open(), stale), { code: 'stale-plan' });
    assert.equal(repo.read('file'), 'A\nb\nc\nd\nE\n');
    dropCheckpoints(repo);
    await assert.rejects(plan(repo, point), { code: 'turn-files-gone', message: /of file\./ });
  });

  it('refuses an incomplete list of files, and a path outside the working tree', async () => {
    const repo = tempRepo({ file: TEXT });
    await assert.rejects(plan(repo, await turnIn(repo, 'Many', { file: '' }, { omitted: 2 })), {
      code: 'incomplete-turn',
    });
    const before = repo.git('rev-parse', 'HEAD:file');
    for (const path of ['../outside', '.git/description']) {
      const point = await turnIn(
        repo,
        path,
        { file: path },
        { files: [{ path, before, after: null, hunks: [], lines: [] }] },
      );
      await assert.rejects(plan(repo, point), { code: 'unsafe-path' });
    }
  });

  it('does not take a question for the turn after it, though they share a baseline', async () => {
    const repo = tempRepo({ file: TEXT });
    const question = await turnIn(repo, 'What is this?', {});
    const change = await turnIn(repo, 'Change it', { file: 'x\n' });
    assert.ok(changesNothing(await plan(repo, question)));
    assert.deepEqual((await plan(repo, change)).points, [change]);
  });
});
