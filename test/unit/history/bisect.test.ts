import assert from 'node:assert/strict';
import { symlinkSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beginObserving, finishObserving } from '../../../core/evidence/observe';
import { listRuns } from '../../../core/evidence/runs';
import { openRepo } from '../../../core/git/repo';
import { bisect } from '../../../core/history/bisect/bisect';
import { summarizeBisect } from '../../../core/history/bisect/describe';
import { findBreak, runLimit } from '../../../core/history/bisect/search';
import { tempFolder } from '../../support/environment';
import { tempRepo } from '../../support/repo';
import { skipOnWindows } from '../../support/skip';
import { dropCheckpoints, turnIn } from '../../support/turns';

const CHECK = 'test ! -e broken';
const find = async (repo, script = CHECK, options = {}) =>
  bisect(await repo.open(), { command: ['sh', '-c', script], ...options });

describe('the search of a bisect', () => {
  it('takes at most 8 runs over 64 turns, wherever the break is and however many edits came between them', async () => {
    for (const stops of [65, 66, 100, 128, 129]) {
      for (let first = 0; first <= stops; first++) {
        let runs = 0;
        const found = await findBreak(
          Array(stops).fill(undefined),
          runLimit(64),
          async (at) => (runs++, at < first ? 'pass' : 'fail'),
        );
        assert.deepEqual(found, { good: first - 1, bad: first });
        assert.ok(runs <= 8, `${runs} runs for ${first} of ${stops}`);
      }
    }
  });

  it('does not take a failure that was mended for a break', async () => {
    assert.deepEqual(await findBreak(['pass', 'fail', undefined], 8, async () => 'pass'), { good: 2, bad: 3 });
  });
});

describe('bisect', function () {
  this.timeout(120_000);
  before(function () {
    skipOnWindows(this, 'its checks are POSIX shell scripts');
  });

  it('names the turn, reuses results, skips at 125, and starts at a good Point', async () => {
    const repo = tempRepo({ n: '0' });
    const first = await turnIn(repo, 'One', { n: '1' });
    const culprit = await turnIn(repo, 'Two', { n: '2', broken: '' });
    const last = await turnIn(repo, 'Three', { n: '3' });
    const open = await repo.open();
    await finishObserving(open, await beginObserving(open, `sh -c "${CHECK}"`, 'run'), 1);
    const found = await find(repo);
    assert.deepEqual([found.point, found.address, found.prompt, found.runs], [culprit, `${culprit}:1`, 'Two', 2]);
    assert.equal(listRuns(open).length, 1, 'runs on a copy are no evidence for the working tree');
    const again = await find(repo);
    assert.deepEqual([again.point, again.runs], [culprit, 0]);
    assert.equal((await find(repo, CHECK, { fresh: true, good: first })).runs, 3);
    assert.equal((await find(repo, CHECK, { good: culprit })).outcome, 'never-passed');
    const skipped = await find(repo, `grep -q 2 n && exit 125; ${CHECK}`);
    assert.deepEqual([skipped.outcome, skipped.suspects.map(({ point }) => point)], ['unsure', [culprit, last]]);
    assert.equal((await find(repo, 'true')).outcome, 'passes');
    await assert.rejects(bisect(open, { command: ['no-such-program'] }), { code: 'cannot-run' });

    repo.git('update-ref', '-d', repo.git('for-each-ref', '--format=%(refname)', 'refs/checkpoints/*/3'));
    assert.equal((await find(repo)).outcome, 'unsure');
    dropCheckpoints(repo);
    await assert.rejects(find(repo), { code: 'no-turns' });
  });

  it("gives the diff of a break between turns, and leaves out another Git branch's turns", async () => {
    const repo = tempRepo({ n: '0' });
    await turnIn(repo, 'One', { n: '1' });
    repo.commit();
    repo.git('switch', '-qc', 'other');
    await turnIn(repo, 'Elsewhere', { broken: 'there\n' });
    repo.commit();
    repo.git('switch', '-q', 'main');
    repo.write({ broken: 'by hand\n' });
    await turnIn(repo, 'Two', { n: '2' });
    const { outcome, point, patch } = await find(repo);
    assert.deepEqual([outcome, point], ['between', null]);
    assert.match(patch, /\+by hand/);
  });

  it("tells a turn's changes from a person's in the same file", async () => {
    const repo = tempRepo({ file: 'a\nb\nc\n', person: 'A\nb\nc\n', both: 'A\nb\nC\n' });
    const [before, after] = ['person', 'both'].map((name) => repo.git('rev-parse', `HEAD:${name}`));
    const point = await turnIn(
      repo,
      'Edit',
      { file: 'A\nb\nC\n' },
      { files: [{ path: 'file', before, after, hunks: [], lines: [] }] },
    );
    const theirs = await find(repo, 'grep -q a file');
    assert.deepEqual([theirs.outcome, theirs.point, theirs.next], ['during', null, []]);
    assert.match(theirs.patch, /-a\n\+A\n b\n c$/);
    const own = await find(repo, 'grep -q c file');
    assert.equal(own.point, point);
    assert.match(summarizeBisect(own), /Somebody else changed file meanwhile, but it passes/);
  });

  it('gives each run its own ignored files, in the same subfolder, with no way back to the originals', async () => {
    const repo = tempRepo({ '.gitignore': 'modules\nshared\n', 'app/n': 'good', 'modules/dep': 'dep' });
    const outside = tempFolder();
    writeFileSync(join(outside, 'data'), 'data');
    symlinkSync('../app', repo.path('modules/relative'));
    symlinkSync(repo.path('app'), repo.path('modules/absolute'));
    symlinkSync(repo.path('modules'), repo.path('saved'));
    symlinkSync(outside, repo.path('shared'));
    const point = await turnIn(repo, 'Break', { 'app/n': 'bad' });
    const script = `grep -q dep ../modules/dep && grep -q data ../shared/data && test ! -e ../modules/cache || exit 125
      grep -q good ../modules/absolute/n && grep -q good ../modules/relative/n; code=$?
      for file in modules/dep modules/cache modules/absolute/n saved/dep shared/data; do echo x > ../$file; done
      echo x > ${repo.path('app/n')}; git tag damage; exit $code`;
    assert.equal((await bisect(await openRepo(repo.path('app')), { command: ['sh', '-c', script] })).point, point);
    assert.deepEqual(
      [repo.read('modules/dep'), repo.read('app/n'), readFileSync(join(outside, 'data'), 'utf8'), repo.git('tag')],
      ['dep', 'bad', 'data', ''],
    );
  });
});
