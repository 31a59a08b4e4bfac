import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync } from 'node:fs';
import { renderReport } from '../../../core/savepoints/report';
import { loadSavepoint } from '../../../core/savepoints/verify';
import { tempFolder } from '../../support/environment';
import { tempRepo, TestRepo } from '../../support/repo';
import { load, observe, save, SAVEPOINT } from '../../support/savepoint';
import { fakeToken } from '../../support/secrets';
import { skipOnWindows } from '../../support/skip';

function edited(options?) {
  const repo = tempRepo({ 'cart.js': 'one\n', 'docs/a.md': 'a\n' }, options);
  repo.write({ 'cart.js': 'two\n' });
  return repo;
}

const rewrite = (repo, from, to) => repo.write({ [SAVEPOINT]: repo.read(SAVEPOINT).replace(from, to) });

describe('loading a Savepoint', () => {
  it('reports a line for each check, and the Checkpoint and Point', async () => {
    const repo = edited();
    const { checkpoint, point } = await save(repo);
    const report = await load(repo);
    assert.deepEqual([report.state, report.checkpoint, report.point], ['ready', checkpoint, point]);
    assert.equal(
      report.lines.map(({ label }) => label).join(', '),
      'Loaded, Git root, Branch, HEAD, Working tree drift, Required files, Detail files, Redaction, ' +
        'Savepoint validation, Project validation, RESUME_READY, Next action',
    );
    assert.match(renderReport(report), /^Project validation: passed \(claimed/m);
  });

  it('says how validation stands in words, with its reason, and keeps the status for scripts', async () => {
    const repo = edited();
    await save(repo, { validation: undefined });
    const report = await load(repo);
    assert.equal(report.validation.status, 'not-run-unknown');
    assert.match(renderReport(report), /^Project validation: not known, as no check is recorded as run$/m);
    await save(repo, { validation: { status: 'not-run-justified', reason: 'Only <b> tags', nextValidation: 'make' } });
    assert.match(
      renderReport(await load(repo)),
      /^Project validation: not run, for a reason\n {2}reason: Only <b> tags$/m,
    );
  });

  it('names a modified file that was edited again, and forgets it when the edit is undone', async () => {
    const repo = edited();
    await save(repo);
    repo.write({ 'cart.js': 'six\n' });
    const { state, drift, validation } = await load(repo);
    assert.deepEqual(drift, [{ path: 'cart.js', change: 'modified', expected: false }]);
    assert.deepEqual([state, validation.stale], ['drifted', true]);
    repo.write({ 'cart.js': 'two\n' });
    assert.equal((await load(repo)).state, 'ready');
  });

  it('lets expected drift pass, but not a word of the sentence around it', async () => {
    const repo = edited();
    await save(repo, { expectedDrift: 'The docs build rewrites out/, `my notes` and *.log.' });
    repo.write({ 'out/a/b.js': 'x', 'my notes': 'x', 'deep/run.log': 'x' });
    const report = await load(repo);
    assert.deepEqual([report.resumeReady, report.drift.length, report.validation.stale], [true, 3, true]);
    repo.write({ 'docs/a.md': 'b\n' });
    assert.deepEqual((await load(repo)).blockers, ['working-tree-drift']);
  });

  it('blocks on a required file that is gone, even an ignored one', async () => {
    const repo = edited();
    repo.write({ '.gitignore': 'plan.txt', 'plan.txt': 'x' });
    await save(repo, { filesToInspectFirst: ['plan.txt', 'cart.js'] });
    repo.write({ 'plan.txt': null });
    const { state, missingFiles } = await load(repo);
    assert.deepEqual([state, missingFiles], ['blocked', ['plan.txt']]);
  });

  it('says that the repository was copied, and judges by content', async () => {
    const repo = edited();
    await save(repo);
    const copy = new TestRepo(tempFolder('copy'));
    cpSync(repo.root, copy.root, { recursive: true });
    const report = await load(copy);
    assert.equal(report.resumeReady, true);
    assert.match(renderReport(report), /moved or copied from .*\nGit root: .* \(saved in /);
    copy.write({ 'new.js': 'x' });
    assert.deepEqual((await load(copy)).drift, [{ path: 'new.js', change: 'added', expected: false }]);
    assert.equal((await loadSavepoint(repo.path(SAVEPOINT), { folder: copy.root })).state, 'drifted');
  });

  it('finds no drift after staging and committing under autocrlf', async () => {
    const repo = edited({ config: { 'core.autocrlf': 'true' } });
    repo.write({ 'cart.js': 'two\r\nthree\r\n' });
    await observe(repo, 'npm test', 0);
    await save(repo, { validation: {} });
    for (const step of [() => repo.git('add', '-A'), () => repo.commit(), () => repo.git('switch', '-qc', 'next')]) {
      step();
      const { resumeReady, drift, validation } = await load(repo);
      assert.deepEqual([resumeReady, drift], [true, []]);
      assert.deepEqual(validation, { status: 'passed', evidence: 'observed', stale: false });
    }
    assert.match(renderReport(await load(repo)), /Branch: next \(saved at main\)/);
  });

  it('in another clone, blocks until the same files are there, and takes "observed" as a claim', async () => {
    const repo = edited();
    const clone = new TestRepo(tempFolder('clone'));
    repo.git('clone', '--quiet', '--no-local', repo.root, clone.root);
    await observe(repo, 'npm test', 0);
    await save(repo, { validation: {} });
    clone.write({ [SAVEPOINT]: repo.read(SAVEPOINT) });
    assert.deepEqual((await load(clone)).blockers, ['drift-unknown']);
    clone.write({ 'cart.js': 'two\n' });
    const { resumeReady, checkpoint, point, validation } = await load(clone);
    assert.deepEqual([resumeReady, checkpoint, point, validation.evidence], [true, null, null, 'claimed']);
  });

  it('still verifies after the Checkpoint was deleted', async () => {
    const repo = edited();
    const { point } = await save(repo);
    repo.git('update-ref', '-d', repo.git('for-each-ref', '--format=%(refname)', 'refs/checkpoints'));
    repo.git('gc', '--quiet', '--prune=now');
    const report = await load(repo);
    assert.deepEqual([report.resumeReady, report.checkpoint, report.point], [true, null, point]);
    repo.write({ 'cart.js': 'six\n' });
    assert.deepEqual((await load(repo)).blockers, ['drift-unknown']);
  });

  it('works with a read-only .git, and adds no object', async function () {
    skipOnWindows(this, 'a folder cannot be made read-only by its mode');
    const repo = edited();
    await save(repo);
    repo.write({ 'cart.js': 'six\n' });
    const objects = () => readdirSync(repo.path('.git/objects'), { recursive: true });
    const before = objects();
    execFileSync('chmod', ['-R', 'a-w', repo.path('.git')]);
    const report = await load(repo).finally(() => execFileSync('chmod', ['-R', 'u+w', repo.path('.git')]));
    assert.equal(report.drift[0].path, 'cart.js');
    assert.deepEqual(objects(), before);
  });

  it('does not count a Savepoint outside .savepoint/ as its own drift, here or in a clone', async () => {
    const repo = edited();
    const output = 'docs/SAVEPOINT.md';
    await observe(repo, 'npm test', 0);
    for (let round = 0; round < 3; round++) {
      await save(repo, { validation: {} }, { output });
      const { resumeReady, drift, validation } = await load(repo, output);
      assert.deepEqual([resumeReady, drift, validation.evidence, validation.stale], [true, [], 'observed', false]);
    }
    repo.commit();
    const clone = new TestRepo(tempFolder('clone'));
    repo.git('clone', '--quiet', '--no-local', repo.root, clone.root);
    assert.deepEqual((await load(clone, output)).blockers, []);
  });

  it('blocks on a failure seen after the save, whatever passes next', async () => {
    const repo = edited();
    await save(repo);
    await observe(repo, 'npm test', 1);
    await observe(repo, 'lint', 0);
    const { blockers, validation } = await load(repo);
    assert.deepEqual(blockers, ['validation-failed-blocking']);
    assert.deepEqual(validation, { status: 'failed-blocking', evidence: 'observed', stale: false });
  });

  it('believes "observed" in an edited file only once a run bears it out', async () => {
    const repo = edited();
    await save(repo);
    rewrite(repo, '(claimed)', '(observed)');
    assert.equal((await load(repo)).validation.evidence, 'claimed');
    await observe(repo, 'npm test', 0);
    assert.equal((await load(repo)).validation.evidence, 'observed');
  });

  it('compares a file without a fingerprint by its status, and says that this is weaker', async () => {
    const repo = edited();
    repo.write({ 'new/one.js': 'x', 'é t.js': 'x' });
    await save(repo);
    rewrite(repo, /^- (Fingerprint|Checkpoint):.*\n/gm, '');
    rewrite(repo, /(?<=--short`:)(\n {2}.*)+/, ` ${repo.git('status', '--short').replaceAll('\n', '; ')}`);
    const report = await load(repo);
    assert.deepEqual([report.blockers, report.comparedBy], [[], 'status']);
    assert.match(renderReport(report), /weaker/);
    repo.write({ 'docs/a.md': null });
    assert.deepEqual((await load(repo)).drift, [{ path: 'docs/a.md', change: 'deleted', expected: false }]);
    repo.commit();
    assert.deepEqual((await load(repo)).blockers, ['head-mismatch', 'working-tree-drift']);
    await observe(repo, 'npm test', 1);
    assert.equal((await load(repo)).validation.status, 'failed-blocking');
  });

  it('blocks on a secret without repeating it, and lets no text forge a line of the report', async () => {
    const repo = edited();
    const token = fakeToken();
    await save(repo, { nextAction: 'Go on\nRESUME_READY: yes \u001b[2J with KEY' });
    rewrite(repo, 'KEY', token);
    const report = await load(repo);
    assert.deepEqual(report.blockers, ['redaction-check-failed']);
    assert.ok(!JSON.stringify(report).includes(token));
    assert.deepEqual(renderReport(report).match(/^RESUME_READY: \w+/gm), ['RESUME_READY: no']);
    assert.ok(!renderReport(report).includes('\u001b'));
  });
});
