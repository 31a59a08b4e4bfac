import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cairn, cairnJson, startCairn } from '../support/cli';
import { tempFolder } from '../support/environment';
import { olderValidatorFaults } from '../support/older-validator';
import { tempRepo, TestRepo } from '../support/repo';
import { SAVEPOINT } from '../support/savepoint';
import { fakeToken } from '../support/secrets';

const QUIET = '--assert-no-active-commands';
const HANDOFF = ['--goal', 'Cache the totals', '--current-state', 'Half done', '--next-action', 'Evict old entries'];
const INPUT = {
  goal: 'Cache the totals',
  current_state: 'Half done',
  next_action: 'Evict old entries',
  validation: {
    project: { status: 'passed', commands: [{ command: 'npm test', result: 'passed', summary: '12 tests' }] },
  },
};
const FILE = '.savepoint/input.json';

const shop = () => tempRepo({ 'cart.js': 'one\n', 'lib/tax.js': 'tax\n' });

function saveInput(repo, input, ...flags) {
  repo.write({ [FILE]: typeof input === 'string' ? input : JSON.stringify(input) });
  return cairn(repo, ['save', '--input', FILE, QUIET, ...flags]);
}

describe('cairn save and load', () => {
  it('follows a renamed file to inspect first, or drops it, as the blocker says', () => {
    const repo = shop();
    const unchecked = ['--project-status=not-run-justified', '--reason=Only prose', '--next-validation=npm test'];
    cairn(repo, ['save', ...HANDOFF, ...unchecked, QUIET, '--files-to-inspect-first', 'cart.js', 'lib/tax.js']);
    repo.write({ 'cart.js': null, 'basket.js': 'one\n', 'lib/tax.js': null });
    const followed = cairn(repo, ['save', '--refresh']);
    assert.match(followed.stderr, /Followed cart.js to basket.js/);
    assert.match(followed.stdout, /missing: lib\/tax.js.*`cairn save --refresh --drop-missing`/);
    assert.deepEqual([followed.code, cairn(repo, ['save', '--refresh', '--drop-missing']).code], [2, 0]);
    assert.match(cairn(repo, ['save', '--refresh', '--goal=Another']).stderr, /cannot be used with/);
  });

  it('picks up a run, loads as ready, and names the file that drifts', () => {
    const repo = shop();
    repo.write({ 'cart.js': 'two\n' });
    assert.equal(cairn(repo, ['run', '--', 'git', '--version']).code, 0);
    const saved = cairnJson(repo, ['save', ...HANDOFF, QUIET, '--files-to-inspect-first', 'cart.js']);
    assert.deepEqual(olderValidatorFaults(saved.path), []);
    assert.equal(repo.git('status', '--short'), ' M cart.js');
    const { checkpoint, point, validation } = cairnJson(repo.path('lib'), ['load']);
    assert.deepEqual([checkpoint, point], [saved.checkpoint, saved.point]);
    assert.deepEqual(validation, { status: 'passed', evidence: 'observed', stale: false });

    repo.write({ 'cart.js': 'six\n' });
    const { code, stdout } = cairn(tempFolder('elsewhere'), ['load', '--repo', repo.root]);
    assert.equal(code, 1);
    assert.match(stdout, /Working tree drift: 1 file\n {2}modified cart.js\n[^]*stale[^]*RESUME_READY: no/);
  });

  it('runs the command even if the files cannot be fingerprinted, and says that nothing was recorded', () => {
    const repo = shop();
    repo.write({ '.git/index': 'damaged' });
    const { code, stdout, stderr } = cairn(repo, ['run', '--', process.execPath, '-p', 'process.exitCode = 7']);
    assert.deepEqual([code, stdout], [7, '7\n']);
    assert.match(stderr, /not recorded[^]*index/);
  });

  it("says where -- goes when the command's own flag is taken for Cairn's", () => {
    const { code, stderr } = cairn(shop(), ['run', 'git', 'status', '--short']);
    assert.equal(code, 1);
    assert.match(stderr, /Put -- before the command/);
  });

  it('takes the flags of savepoint.py', () => {
    const repo = shop();
    const flags = ['--project-status', 'failed-expected', '--reason', 'Fixed next', '--next-validation', 'npm test'];
    const check = [
      '--validation-command',
      'npm test',
      '--validation-result',
      'failed',
      '--validation-summary',
      '1 red',
    ];
    const rest = ['--output', 'SAVEPOINT.md', '--force', '--scan-redaction', '--validate', '--files-to-inspect-first'];
    const { code, stderr } = cairn(repo, ['save', ...HANDOFF, QUIET, ...flags, ...check, ...rest]);
    assert.equal(code, 0, stderr);
    assert.deepEqual(olderValidatorFaults(repo.path('SAVEPOINT.md')), []);
    const { validation } = cairnJson(repo, ['inspect', 'SAVEPOINT.md']);
    assert.deepEqual(validation.project, { status: 'failed-expected', next_validation: 'npm test' });
  });

  it('exits 2 for a file that is written but not ready, and says why', () => {
    const repo = shop();
    assert.equal(cairn(repo, ['init-input']).code, 0);
    const { code, stdout } = cairn(repo, ['save', '--input', FILE, '--delete-input-on-success']);
    assert.equal(code, 2);
    assert.match(stdout, /missing-goal: The goal is missing/);
    assert.deepEqual(cairnJson(repo, ['inspect', SAVEPOINT]).blockers, [
      ...['missing-goal', 'missing-current-state', 'missing-next-action'],
      ...['active-commands-not-asserted', 'validation-not-run-unknown'],
    ]);
    assert.equal(cairn(repo, ['load']).code, 1);
    assert.equal(cairn(repo, ['init-input']).code, 1);
    assert.equal(cairn(repo, ['init-input', '--force']).code, 0);
    assert.equal(repo.git('status', '--short'), '');
  });

  it('refuses bad input with its cause, and keeps the earlier Savepoint', () => {
    const repo = shop();
    assert.equal(saveInput(repo, INPUT).code, 0);
    const earlier = repo.read(SAVEPOINT);
    const token = fakeToken();
    const refusals = [
      [saveInput(repo, `{\n "goal": "a",\n "focus": ${token}\n}`), /invalid symbol at line 3/],
      [saveInput(repo, ''), /the file is empty/],
      [saveInput(repo, '{"goal": "a",\n}'), /a comma before the closing bracket at line 2, column 1/],
      [saveInput(repo, '```json\n{}\n```'), /a Markdown code fence at line 1/],
      [saveInput(repo, '{\n// why\n}'), /a comment at line 2/],
      [saveInput(repo, '{“goal”: “a”}'), /a quote other than " at line 1, column 2/],
      [saveInput(repo, []), /must be a JSON object/],
      [saveInput(repo, { ...INPUT, blockers: 'x' }), /use unresolved_blockers/],
      [saveInput(repo, { ...INPUT, risks: [{}] }), /risks must be/],
      [saveInput(repo, { validation: { project: { status: 'green' } } }), /must be one of passed/],
      [saveInput(repo, { goal: 'x'.repeat(2 ** 21) }), /2 MB/],
      [saveInput(repo, { ...INPUT, focus: token }, '--scan-redaction'), /holds 1 secret/],
      [saveInput(repo, INPUT, '--goal', 'x'), /cannot be used with/],
      [cairn(repo, ['save', '--goal', 'x']), /needs --current-state, --next-action/],
    ] as const;
    for (const [{ code, stderr }, cause] of refusals) {
      assert.match(stderr, cause);
      assert.equal(code, 1);
      assert.ok(!stderr.includes(token));
    }
    assert.equal(repo.read(SAVEPOINT), earlier);
  });

  it('refuses input and a Savepoint that are not UTF-8, instead of garbling them', () => {
    const repo = shop();
    saveInput(repo, { ...INPUT, goal: 'Open the café' });
    repo.write({
      [SAVEPOINT]: Buffer.from(`\ufeff${repo.read(SAVEPOINT)}`, 'utf16le'),
      'in.json': Buffer.from('{"goal": "Open the café"}', 'latin1'),
    });
    const results = [cairn(repo, ['load']), cairn(repo, ['save', '--force', '--input=in.json'])];
    for (const { stderr } of results) assert.match(stderr, /is not UTF-8 text\.\nSave it as UTF-8/);
    assert.deepEqual(
      results.map(({ code }) => code),
      [2, 1],
    );
  });

  it('reads input with a byte order mark and CRLF, and says what it redacted or ignored', () => {
    const repo = shop();
    const json = JSON.stringify({ ...INPUT, focus: fakeToken(), riks: ['x'] }, null, 2);
    const { code, stderr } = saveInput(repo, `\ufeff${json.replaceAll('\n', ' \r\n')}`);
    assert.equal(code, 0);
    assert.match(stderr, /unknown: riks\.\nRedacted 1 secret/);
  });

  it('deletes the input after a ready save, but only under .savepoint/', () => {
    const repo = shop();
    assert.equal(saveInput(repo, INPUT, '--delete-input-on-success').code, 0);
    repo.write({ 'input.json': JSON.stringify(INPUT) });
    assert.equal(cairn(repo, ['save', '--input', 'input.json', QUIET, '--delete-input-on-success']).code, 0);
    assert.deepEqual([repo.exists(FILE), repo.exists('input.json')], [false, true]);
  });

  it('exits 2 from load when there is no Savepoint to read', () => {
    const repo = shop();
    for (const args of [[], ['cart.js'], ['lib']]) assert.equal(cairn(repo, ['load', ...args]).code, 2);
  });
});

describe('cairn text', () => {
  it('prints a redacted handoff without a marker, and needs no repository', () => {
    const folder = new TestRepo(tempFolder('plain'));
    folder.write({ 'input.json': JSON.stringify({ ...INPUT, risks: [`Leaked ${fakeToken()}`, 'SAVEPOINT_V1'] }) });
    const { code, stdout } = cairn(folder, ['text', '--input', 'input.json']);
    assert.equal(code, 0);
    assert.match(stdout, /Goal: Cache the totals[^]*Leaked \[redacted\][^]*cannot recover files/);
    assert.doesNotMatch(stdout, /SAVEPOINT_V1/);
    assert.deepEqual(readdirSync(folder.root), ['input.json']);
  });
});

describe('cairn validate and inspect', () => {
  it('checks every file, and gives the place of each problem', () => {
    const repo = shop();
    saveInput(repo, INPUT);
    repo.write({ 'old/SAVEPOINT.md': repo.read(SAVEPOINT).replace('Half done', 'tbd') });
    const { code, stdout, stderr } = cairn(repo, ['validate', 'absent.md', 'old/SAVEPOINT.md', SAVEPOINT]);
    assert.deepEqual([code, stdout], [1, `ok: ${SAVEPOINT}\n`]);
    assert.match(stderr, /absent.md[^]*old\/SAVEPOINT.md:6:18: error: .*\(field-placeholder\)/);
  });

  const corpus = process.env.CAIRN_CORPUS;
  if (!corpus) return void it.skip('gives the expected exit codes for every case (needs CAIRN_CORPUS)');
  for (const line of readFileSync(join(corpus, 'savepoint-v1/cases.jsonl'), 'utf8').trim().split('\n')) {
    const { name, files, expected, reference } = JSON.parse(line);
    it(`gives the expected exit codes for: ${name}`, async () => {
      const folder = new TestRepo(tempFolder('case'));
      const file = folder.path('SAVEPOINT.md');
      for (const [path, text] of Object.entries<string>(files))
        folder.write({ [path]: text.replaceAll('@PATH@', file) });
      const [validate, inspect] = await Promise.all([
        startCairn(folder, ['validate', file]).done,
        startCairn(folder, ['inspect', file, '--json']).done,
      ]);
      assert.deepEqual({ validate: validate.code, inspect: inspect.code }, expected);
      assert.equal(JSON.parse(inspect.stdout).savepoint_valid, expected.inspect === 0);
      // The restated rules must be at least as strict as the tool that they stand for.
      if (reference.validate !== 0 && !/secret|token|key|hyphenated/i.test(name)) {
        assert.notDeepEqual(olderValidatorFaults(file), []);
      }
    });
  }
});
