import assert from 'node:assert/strict';
import { readFileSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { listCheckpoints } from '../../../core/checkpoints/store';
import { openRepo } from '../../../core/git/repo';
import { logPoints } from '../../../core/points/log';
import { draftSavepoint } from '../../../core/savepoints/draft';
import { validateSavepoint } from '../../../core/savepoints/inspect';
import { readWithMarker } from '../../../core/savepoints/recall';
import { refreshSavepoint } from '../../../core/savepoints/refresh';
import { saveSavepoint } from '../../../core/savepoints/save';
import { handoffText } from '../../../core/savepoints/text';
import { tempFolder } from '../../support/environment';
import { olderValidatorFaults } from '../../support/older-validator';
import { tempRepo } from '../../support/repo';
import { claimedPass, load, observe, save, SAVEPOINT } from '../../support/savepoint';
import { fakeToken } from '../../support/secrets';

const shop = (options?) => tempRepo({ 'cart.js': 'one\n', 'lib/tax.js': 'tax\n' }, options);

async function assertReady(saved) {
  assert.deepEqual(saved.reasons, []);
  assert.equal(saved.resumeReady, true);
  assert.deepEqual((await validateSavepoint(saved.path)).problems, []);
  assert.deepEqual(olderValidatorFaults(saved.path), []);
}

describe('saving a Savepoint', () => {
  const trees = {
    clean: () => undefined,
    'all staged': (repo) => (repo.write({ 'cart.js': 'two\n' }), repo.git('add', '-A')),
    'only new files': (repo) => repo.write({ TODO: 'x', 'details/notes.md': 'x' }),
    'on a branch called todo': (repo) => repo.git('switch', '-qc', 'todo'),
    detached: (repo) => repo.git('switch', '-q', '--detach'),
  };
  for (const [name, arrange] of Object.entries(trees)) {
    it(`is ready for both validators when the tree is ${name}`, async () => {
      const repo = shop();
      arrange(repo);
      await assertReady(await save(repo));
      assert.deepEqual((await load(repo)).reasons, []);
    });
  }

  it('refuses text that outgrows the limit once escaped, before it takes a Checkpoint', async () => {
    const repo = shop();
    await assert.rejects(save(repo, { currentState: '\u001b'.repeat(600_000) }), { code: 'savepoint-too-large' });
    assert.deepEqual(await listCheckpoints(await repo.open()), []);
  });

  it('works before the first commit, and with SHA-256', async () => {
    const repo = tempRepo(undefined, { objectFormat: 'sha256' });
    repo.write({ 'cart.js': 'one\n' });
    repo.git('add', '-A');
    const saved = await save(repo);
    await assertReady(saved);
    const { resumeReady, point } = await load(repo);
    assert.deepEqual({ resumeReady, point }, { resumeReady: true, point: saved.point });
  });

  it('takes "0 failed", a type parameter and a hyphenated name for what they are', async () => {
    const repo = shop();
    const nextAction = 'Return `Promise<void>` from save';
    await assertReady(await save(repo, { nextAction, validation: claimedPass('12 passed, 0 failed') }));
    assert.match(repo.read(SAVEPOINT), /12 passed, 0 failed/);
    assert.equal((await load(repo)).nextAction, nextAction);
    repo.write({ 'task-queue-scheduler-worker.ts': 'x' });
    await assertReady(await save(repo, { filesToInspectFirst: ['task-queue-scheduler-worker.ts'] }));
  });

  it('sorts the changes into the manifest', async () => {
    const repo = tempRepo({ 'a.js': 'a\n', 'b.js': 'b\n', 'c.js': 'c\n' });
    repo.git('mv', 'a.js', 'z.js');
    repo.write({ 'b.js': 'b\nmore\n', 'c.js': null, 'd.js': 'd\n' });
    await assertReady(await save(repo));
    const text = repo.read(SAVEPOINT);
    const lists =
      '- Changed:\n  - `b.js`\n- Created:\n  - `d.js`\n- Deleted:\n  - `c.js`\n- Moved:\n  - `z.js` - from `a.js`';
    assert.ok(text.includes(lists), text);
    assert.ok(text.includes(`- \`git diff --stat\`: ${repo.git('diff', '--shortstat').trim()}\n`));
  });

  it('leaves the index, the status and HEAD as they were', async () => {
    const repo = shop();
    repo.write({ 'cart.js': 'two\n' });
    const status = repo.git('status', '--porcelain=v2', '--branch');
    utimesSync(repo.path('lib/tax.js'), 1e9, 1e9);
    const index = () => [readFileSync(repo.path('.git/index')), statSync(repo.path('.git/index')).mtimeMs];
    const before = index();
    await save(repo);
    await load(repo);
    assert.deepEqual(index(), before);
    assert.equal(repo.git('status', '--porcelain=v2', '--branch'), status);
  });

  it('is not ready during a conflict, or without a file to inspect first', async () => {
    const repo = shop();
    assert.deepEqual((await save(repo, { filesToInspectFirst: ['gone.js'] })).blockers, ['required-file-missing']);
    repo.git('switch', '-qc', 'other');
    repo.commit({ 'cart.js': 'theirs\n' });
    repo.git('switch', '-q', 'main');
    repo.commit({ 'cart.js': 'ours\n' });
    assert.throws(() => repo.git('merge', 'other'));
    assert.deepEqual((await save(repo)).blockers, ['unresolved-conflicts']);
    assert.equal((await validateSavepoint(repo.path(SAVEPOINT))).valid, true);
  });

  it('takes paths from the current folder or the root, and writes at the root', async () => {
    const repo = shop();
    const input = { filesToInspectFirst: ['tax.js', 'cart.js:3', repo.path('lib')] };
    const saved = await saveSavepoint(await openRepo(repo.path('lib')), input);
    assert.equal(saved.path, repo.path(SAVEPOINT));
    assert.ok(!saved.blockers.includes('required-file-missing'));
    assert.match(repo.read(SAVEPOINT), /first:\n {3}- `lib\/tax.js`\n {3}- `cart.js:3`\n {3}- `lib`\n/);
  });

  it('keeps each handoff in a Point when several agents save at once', async () => {
    const repo = shop();
    const goals = ['First', 'Second', 'Third'];
    const saves = await Promise.all(goals.map((goal) => save(repo, { goal })));
    for (const [index, { point }] of saves.entries()) {
      assert.ok(repo.git('show', `${point}:savepoint/SAVEPOINT.md`).includes(`- Goal: ${goals[index]}\n`));
      assert.equal(JSON.parse(repo.git('show', `${point}:session.jsonl`)).type, 'handoff');
    }
    assert.equal(repo.git('rev-list', '--count', 'refs/points/heads/master'), '3');
    assert.equal((await load(repo)).point, repo.git('rev-parse', 'refs/points/heads/master'));
  });

  it('stays short with 5,000 changed files, and lists them in a detail file', async () => {
    const repo = shop();
    repo.write(Object.fromEntries(Array.from({ length: 5000 }, (_, n) => [`made/${n}.txt`, ''])));
    const saved = await save(repo);
    await assertReady(saved);
    assert.ok(repo.read(SAVEPOINT).length < 3000);
    const detail = repo.read('.savepoint/details/cairn-changes.md');
    assert.equal(detail.match(/made\//g).length, 5000);
    assert.equal(`${repo.git('show', `${saved.point}:savepoint/details/cairn-changes.md`)}\n`, detail);
    repo.write({ made: null });
    await assertReady(await save(repo));
    assert.equal(repo.exists('.savepoint/details/cairn-changes.md'), false);
  });

  it("cites the author's own detail file, and is not ready while it holds a secret", async () => {
    const repo = shop();
    const input = { decisions: ['See `details/why.md`, not `details/absent.md`'] };
    repo.write({ '.savepoint/details/why.md': 'Because.' });
    await assertReady(await save(repo, input));
    assert.match(repo.read(SAVEPOINT), /DETAILS_READY: yes/);
    repo.write({ '.savepoint/details/why.md': `Use ${fakeToken()}` });
    const saved = await save(repo, input);
    assert.deepEqual(saved.blockers, ['redaction-check-failed']);
    assert.equal(repo.git('show', `${saved.point}:savepoint/details/why.md`), 'Use [redacted]');
  });

  it('keeps secrets out of the file, the Point and the Checkpoint', async () => {
    const repo = shop();
    const token = fakeToken();
    repo.commit({}, `Use ${token}`);
    const saved = await save(repo, { goal: `Rotate ${token}`, validation: claimedPass('ok', `deploy ${token}`) });
    await assertReady(saved);
    assert.equal(saved.redactions, 3);
    const stored = repo.git('show', saved.point) + repo.git('show', '--no-patch', saved.checkpoint);
    assert.ok(!(repo.read(SAVEPOINT) + stored).includes(token));
  });

  it('needs force for an edited, foreign or tracked file, and keeps what it replaces', async () => {
    const repo = shop();
    await save(repo);
    repo.write({ [SAVEPOINT]: `\ufeff${repo.read(SAVEPOINT).replaceAll('\n', ' \r\n')}` });
    await save(repo);
    repo.write({ [SAVEPOINT]: repo.read(SAVEPOINT).replace('Half done', 'My own words') });
    await assert.rejects(save(repo), { code: 'savepoint-exists', message: /edited by hand/ });
    assert.equal((await listCheckpoints(await repo.open())).length, 2);
    const { point } = await save(repo, {}, { force: true });
    assert.match(repo.git('show', `${point}:savepoint/replaced.md`), /My own words/);
    repo.git('add', '--force', SAVEPOINT);
    await assert.rejects(save(repo), { message: /tracked/ });
    repo.write({ 'docs/SAVEPOINT.md': 'Notes' });
    await assert.rejects(save(repo, {}, { output: 'docs/SAVEPOINT.md' }), { code: 'savepoint-exists' });
  });

  it('refuses another name, and a .savepoint that is a link', async () => {
    const repo = shop();
    await assert.rejects(save(repo, {}, { output: 'cart.js', force: true }), { code: 'invalid-output' });
    symlinkSync(tempFolder('elsewhere'), repo.path('.savepoint'), 'junction');
    await assert.rejects(save(repo), { code: 'savepoint-folder-link' });
    assert.deepEqual(await logPoints(await repo.open()), []);
  });
});

describe('the validation of a save', () => {
  const failure = { command: 'npm test', result: 'failed', summary: '1 failing' };
  const excuse = { reason: 'The fix comes next', nextValidation: 'npm test' };
  const expected = { status: 'failed-expected', ...excuse, commands: [failure] };
  const cases: [string, object, Record<string, number>, string, string[]][] = [
    ['nothing at all', {}, {}, 'not-run-unknown claimed', ['validation-not-run-unknown']],
    ['a typed pass', claimedPass(), {}, 'passed claimed', []],
    ['an observed pass', {}, { 'npm test': 0 }, 'passed observed', []],
    ['an observed pass and the template', { status: 'not-run-unknown' }, { 'npm test': 0 }, 'passed observed', []],
    ['a typed pass beside another observed', claimedPass(), { lint: 0 }, 'passed claimed', []],
    [
      'a typed pass that was seen to fail',
      claimedPass(),
      { 'npm test': 1 },
      'failed-blocking observed',
      ['validation-failed-blocking'],
    ],
    [
      'one pass after another failure',
      {},
      { 'npm test': 1, lint: 0 },
      'failed-blocking observed',
      ['validation-failed-blocking'],
    ],
    [
      'a pass that reports failures',
      claimedPass('3 failed'),
      {},
      'failed-blocking claimed',
      ['validation-failed-blocking'],
    ],
    ['a pass without a command', { status: 'passed' }, {}, 'passed claimed', ['validation-command-missing']],
    ['an expected failure', expected, {}, 'failed-expected claimed', []],
    [
      'an expected, observed failure',
      { status: 'failed-expected', ...excuse },
      { 'npm test': 1 },
      'failed-expected observed',
      [],
    ],
    [
      'an excuse for only one failure',
      expected,
      { lint: 1 },
      'failed-blocking claimed',
      ['validation-failed-blocking'],
    ],
    [
      'an expected failure that passed',
      { ...expected, commands: claimedPass().commands },
      {},
      'failed-expected claimed',
      ['validation-failed-evidence-missing'],
    ],
    ['a justified skip', { status: 'not-run-justified', ...excuse }, {}, 'not-run-justified claimed', []],
    [
      'a bare skip',
      { status: 'not-run-justified' },
      {},
      'not-run-justified claimed',
      ['validation-reason-missing', 'validation-next-command-missing'],
    ],
  ];
  for (const [name, validation, runs, outcome, blockers] of cases) {
    it(`is ${outcome} for ${name}`, async () => {
      const repo = shop();
      for (const [command, exitCode] of Object.entries(runs)) await observe(repo, command, exitCode);
      const saved = await save(repo, { validation });
      assert.equal(`${saved.validation.status} ${saved.validation.evidence}`, outcome);
      assert.deepEqual(saved.blockers, blockers);
      if (blockers.length === 0) await assertReady(saved);
      const loaded = await load(repo);
      assert.deepEqual([loaded.blockers, loaded.validation], [blockers, { ...saved.validation, stale: false }]);
    });
  }

  it('ignores a run on other files', async () => {
    const repo = shop();
    await observe(repo, 'npm test', 0);
    repo.write({ 'cart.js': 'two\n' });
    assert.deepEqual((await save(repo, { validation: {} })).blockers, ['validation-not-run-unknown']);
  });
});

describe('refreshing a Savepoint', () => {
  const refresh = async (repo) => refreshSavepoint(await repo.open(), repo.path(SAVEPOINT));

  it('keeps hand edits, further fields and further sections', async () => {
    const repo = shop();
    await save(repo, { risks: ['Rounding', 'Locale'], filesToInspectFirst: ['cart.js'] });
    const edited = repo
      .read(SAVEPOINT)
      .replace('Half done', 'Nearly done')
      .replace('- Risks/pitfalls:', '- Reviewer: the payments team\n$&')
      .replace('## Resume Prompt', '## Later\n\n1. Docs\n\n$&');
    repo.write({ [SAVEPOINT]: edited });
    await assertReady(await refresh(repo));
    await assertReady(await refresh(repo));
    for (const kept of [
      'Nearly done',
      '- Reviewer: the payments team',
      '## Later\n\n1. Docs',
      '- Locale',
      '`cart.js`',
    ]) {
      assert.equal(repo.read(SAVEPOINT).split(kept).length, 2, kept);
    }
  });

  it('carries no result over to changed files, until each command has run again', async () => {
    const repo = shop();
    await observe(repo, 'lint', 0);
    await save(repo);
    repo.write({ 'cart.js': 'two\n' });
    assert.deepEqual((await refresh(repo)).blockers, ['validation-not-run-unknown']);
    await observe(repo, 'lint', 0);
    assert.deepEqual((await refresh(repo)).blockers, ['validation-not-run-unknown']);
    await observe(repo, 'npm test', 0);
    const saved = await refresh(repo);
    await assertReady(saved);
    assert.deepEqual(saved.validation, { status: 'passed', evidence: 'observed' });
  });

  it('does not assert for the author that no command is running', async () => {
    const repo = shop();
    await save(repo, {}, { assertNoActiveCommands: false });
    assert.deepEqual((await refresh(repo)).blockers, ['active-commands-not-asserted']);
  });
});

describe('drafting and copying a handoff', () => {
  it('offers only what is known', async () => {
    const repo = shop();
    const first = await draftSavepoint(await repo.open());
    assert.deepEqual([first.previous, first.changes, first.observed, first.needsForce], [undefined, [], [], undefined]);
    await save(repo);
    repo.write({ 'cart.js': 'two\n', [SAVEPOINT]: repo.read(SAVEPOINT).replace('Half done', 'Nearly done') });
    await observe(repo, 'lint', 1);
    const { previous, changes, observedStatus, needsForce } = await draftSavepoint(await repo.open());
    assert.deepEqual(
      [previous.currentState, previous.validation.status, changes.map(({ path }) => path), observedStatus, needsForce],
      ['Nearly done', undefined, ['cart.js'], 'failed-blocking', 'was edited by hand'],
    );
  });

  it('gives the text form of a file, without a marker', async () => {
    const repo = shop();
    await observe(repo, 'npm test', 0);
    await save(repo, { risks: ['Rounding'] }, { assertNoActiveCommands: false });
    const text = handoffText(await readWithMarker(repo.path(SAVEPOINT)));
    for (const part of [/Goal: Cache the totals/, /- Rounding/, /may still be running/, /cannot recover files/]) {
      assert.match(text, part);
    }
    assert.doesNotMatch(text, /SAVEPOINT_V1/);
  });
});
