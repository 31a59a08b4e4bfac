import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { markerValue } from '../../../core/savepoints/format/document';
import { parseSavepoint } from '../../../core/savepoints/format/parse';
import { inspectSavepoint, readSavepoint, validateSavepoint } from '../../../core/savepoints/inspect';
import { applyEdits } from '../../../core/savepoints/lint/fixes';
import { lintSavepoint, RULES } from '../../../core/savepoints/lint/lint';
import { WORKSPACE_RULES } from '../../../core/savepoints/lint/workspace';
import { sample, SAMPLE_PATH, sampleMarker, SAVED_FORMS, textAt } from '../../support/sample-savepoint';
import { fakeToken } from '../../support/secrets';

const lint = (text) => lintSavepoint(parseSavepoint(text), { path: SAMPLE_PATH });
const fixed = (text) => applyEdits(text, lint(text)[0].fix.edits);

const token = fakeToken();
const PASSED = 'passed: `npm test` - 31 tests';
const NEXT = { 'next validation: none': 'next validation: make e2e' };
const NOT_READY = { 'RESUME_READY: yes': 'RESUME_READY: no' };
const TEXT_MODE = { ...NOT_READY, 'MODE: file': 'MODE: text' };

/** The code, the changes that provoke it, the text underlined, and the codes left after its fix, if it has one. */
const CASES = [
  ['marker-missing', { [sampleMarker()]: '' }, '## Markers', []],
  ['fence-unclosed', { '## Markers': '```sh\nmake\n\n## Markers' }, '```sh', []],
  ['marker-duplicate', { '## Markers\n': `## Markers\n\n${sampleMarker()}\n` }, 'SAVEPOINT_V1', []],
  ['marker-not-last', { 'END_SAVEPOINT_V1\n```': 'END_SAVEPOINT_V1\n```\n\nA note.' }, 'A note.', []],
  ['marker-frame', { 'END_SAVEPOINT_V1\n': '' }, 'SAVEPOINT_V1', []],
  ['marker-frame', { 'text\nSAVEPOINT_V1\n': 'text\n' }, `SAVEPOINT_PATH: ${SAMPLE_PATH}`, []],
  ['marker-frame', { 'text\nSAVEPOINT_V1': 'yaml\nSAVEPOINT_V1' }, 'SAVEPOINT_V1', []],
  [
    'marker-frame',
    { '```text\nSAVEPOINT_V1': 'SAVEPOINT_V1', 'END_SAVEPOINT_V1\n```': 'END_SAVEPOINT_V1' },
    'SAVEPOINT_V1',
    [],
  ],
  ['marker-key-missing', { 'PROMPT_READY: yes\n': '' }, 'SAVEPOINT_V1', []],
  ['marker-key-unknown', { BLOCKERS: 'constructor: ops\nBLOCKERS' }, 'constructor', []],
  ['marker-key-duplicate', { BLOCKERS: 'PROMPT_READY: yes\nBLOCKERS' }, 'PROMPT_READY', []],
  ['marker-key-order', { 'BLOCKERS: none\n': '', RESUME_READY: 'BLOCKERS: none\nRESUME_READY' }, 'BLOCKERS', []],
  ['marker-value', { 'PROMPT_READY: yes': 'PROMPT_READY: maybe' }, 'maybe', []],
  ['marker-ready-conflict', { 'BLOCKERS: none': 'BLOCKERS: review' }, 'review', []],
  ['blockers-unnamed', NOT_READY, 'none'],
  ['section-missing', { '## Recovery Notes\n\n': '' }, '# Savepoint', []],
  ['section-missing', { '## Required Reading\n\n1. Files to inspect first: `src/retry.ts`\n': '' }, '# Savepoint', []],
  ['field-missing', { '- Branch: recorded\n': '' }, '## Repo Snapshot', ['field-placeholder']],
  ['field-duplicate', { '- Created': '- Goal: Another.\n- Created' }, 'Goal'],
  ['blocker-unmarked', { 'Blocker: none': 'Blocker: Wait for approval' }, 'Wait for approval'],
  ['field-placeholder', { 'Retry failed uploads.': '<the goal>' }, '<the goal>'],
  ['field-placeholder', { ' Retry failed uploads.': '' }, 'Goal'],
  ['field-none', { 'Retry failed uploads.': 'None.' }, 'None.'],
  ['trust-order-missing', { 'disk state wins': 'ask' }, '## Resume Prompt', []],
  ['validation-not-ready', { [PASSED]: 'not-run-unknown' }, 'not-run-unknown'],
  ['validation-contradiction', { [PASSED]: 'passed: 3 failed' }, 'passed: 3 failed'],
  ['validation-evidence-missing', { ...NEXT, [PASSED]: 'failed-expected; reason: x' }, 'failed-expected; reason: x'],
  ['validation-reason-missing', { ...NEXT, [PASSED]: 'not-run-justified' }, 'not-run-justified'],
  ['validation-next-missing', { [PASSED]: 'not-run-justified: docs only' }, 'none'],
  ['text-mode-conflict', TEXT_MODE, SAMPLE_PATH, []],
  ['path-invalid', { [SAMPLE_PATH]: 'SAVEPOINT.md' }, 'SAVEPOINT.md', []],
  ['details-flag', { 'DETAILS_READY: not-needed': 'DETAILS_READY: yes' }, 'yes', []],
  ['detail-outside', { 'not-needed': 'yes', 'Retry failed': '`details/../../a.md`' }, 'details/../../a.md'],
  ['secret', { 'Retry failed': `🔑 Use ${token} for` }, token, []],
];

describe('linting the text of a Savepoint', () => {
  for (const [code, changes, underlined, afterFix] of CASES) {
    it(`reports ${code} on ${underlined === token ? 'a token' : underlined}, however the file is saved`, () => {
      for (const [form, save] of Object.entries(SAVED_FORMS)) {
        const text = save(sample(changes));
        const found = lint(text).map((problem) => [problem.code, textAt(text, problem.range)]);
        assert.deepEqual(found, [[code, underlined]], form);
        if (!afterFix) continue;
        const left = lint(fixed(text)).map((problem) => problem.code);
        assert.deepEqual(left, afterFix, form);
        if (form === 'CRLF') assert.doesNotMatch(fixed(text), /(?<!\r)\n/);
      }
    });
  }

  it('accepts a Windows path on every system', () => {
    assert.deepEqual(lint(sample({}, 'C:\\orchard\\.savepoint\\SAVEPOINT.md')), []);
  });

  it('never makes a Savepoint ready by repairing its marker', () => {
    const repaired = parseSavepoint(
      fixed(sample({ 'REDACTION_CHECKED: yes\nRESUME_READY: yes\nBLOCKERS: none\n': '' })),
    );
    const values = ['REDACTION_CHECKED', 'RESUME_READY', 'BLOCKERS'].map((key) => markerValue(repaired, key));
    assert.deepEqual(values, ['no', 'no', 'needs-review']);
  });

  it('restores a marker whose only fault is a capital letter', () => {
    assert.equal(fixed(sample({ 'PROMPT_READY: yes': 'PROMPT_READY: Yes' })), sample());
  });

  it('keeps notes that were typed below a marker whose fence is not closed', () => {
    const repaired = fixed(sample({ 'END_SAVEPOINT_V1\n```': 'END_SAVEPOINT_V1\nAsk about quotas.' }));
    assert.match(repaired, /Ask about quotas\./);
    assert.deepEqual(lint(repaired), []);
  });

  it('adds a missing field in its place', () => {
    for (const label of ['Working directory', 'Branch']) {
      const line = `- ${label}: recorded\n`;
      assert.equal(fixed(sample({ [line]: '' })), sample({ [line]: `- ${label}: TODO\n` }));
    }
  });

  it('documents every rule, with its severity', () => {
    const page = readFileSync(join(__dirname, '../../../docs/lint-rules.md'), 'utf8');
    const documented = [...page.matchAll(/^\| `([a-z-]+)` +\| (\w+)/gm)].map(([, code, severity]) => [code, severity]);
    const rules = [...RULES, ...WORKSPACE_RULES].map(({ code, severity }) => [code, severity]);
    assert.deepEqual(documented, rules);
  });
});

describe('validating a Savepoint on disk', () => {
  let folder, file;
  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), 'cairn-lint-'));
    mkdirSync(join(folder, 'real/details'), { recursive: true });
    file = join(folder, 'real/SAVEPOINT.md');
  });
  afterEach(() => rmSync(folder, { recursive: true }));

  const CITING = { 'not-needed': 'yes', 'Retry failed uploads.': 'See `details/plan.md`.' };
  const codes = async (options?) => (await validateSavepoint(file, options)).problems.map(({ code }) => code);

  it('knows its own path through a symbolic link', async () => {
    symlinkSync(join(folder, 'real'), join(folder, 'link'), 'junction');
    writeFileSync(file, sample({}, join(folder, 'link/SAVEPOINT.md')));
    assert.deepEqual(await codes(), []);
  });

  it('allows an example path only while no other file is there', async () => {
    writeFileSync(file, sample({}, join(folder, 'SAVEPOINT.md')));
    assert.deepEqual(await codes(), ['path-mismatch']);
    assert.deepEqual(await codes({ allowExamplePaths: true }), []);
    writeFileSync(join(folder, 'SAVEPOINT.md'), '');
    assert.deepEqual(await codes({ allowExamplePaths: true }), ['path-mismatch']);
  });

  it('needs each detail file to exist, within the limit and without secrets', async () => {
    const detail = join(folder, 'real/details/plan.md');
    writeFileSync(file, sample(CITING, file));
    assert.deepEqual(await codes(), ['detail-missing']);
    writeFileSync(detail, 'x'.repeat(2 * 1024 * 1024 + 1));
    assert.deepEqual(await codes(), ['detail-unreadable']);
    writeFileSync(detail, `Plan\r\n${token}\r\n`);
    const [{ code, message, line, column }] = (await validateSavepoint(file)).problems;
    assert.deepEqual(
      [code, message, line, column],
      ['detail-secret', 'details/plan.md holds a secret on line 2.', 5, 14],
    );
    writeFileSync(detail, 'Plan\n');
    assert.deepEqual(await codes(), []);
  });

  it('does not follow a link out of the details folder', async () => {
    writeFileSync(file, sample(CITING, file));
    writeFileSync(join(folder, 'private.md'), 'Private');
    symlinkSync(join(folder, 'private.md'), join(folder, 'real/details/plan.md'));
    assert.deepEqual(await codes(), ['detail-outside']);
  });

  it('refuses a missing file, a folder and a file past 2 MB', async () => {
    await assert.rejects(readSavepoint(file), { code: 'savepoint-missing' });
    await assert.rejects(readSavepoint(folder), { code: 'file-unreadable' });
    writeFileSync(file, sample({}, file).padEnd(2 * 1024 * 1024 + 1));
    await assert.rejects(readSavepoint(file), { code: 'file-too-large' });
    assert.equal((await inspectSavepoint(file)).exitCode, 2);
  });

  it('inspects a Savepoint without repeating its secrets', async () => {
    writeFileSync(file, sample({ ...NOT_READY, 'BLOCKERS: none': `BLOCKERS: review, rotate ${token}` }, file));
    const { exitCode, report } = await inspectSavepoint(file);
    assert.equal(exitCode, 1);
    assert.deepEqual(report.blockers, ['review', 'rotate [redacted]']);
    assert.deepEqual([report.marker_valid, report.savepoint_valid, report.resume_ready], [true, false, false]);
    assert.deepEqual(report.validation, { project: { status: 'passed', next_validation: 'none' } });
    assert.ok(!JSON.stringify(report).includes(token));
  });

  it('names an invalid marker as the blocker', async () => {
    writeFileSync(file, sample({ 'PROMPT_READY: yes\n': '' }, file));
    const { report } = await inspectSavepoint(file);
    assert.deepEqual([report.PROMPT_READY, report.blockers], [null, ['marker-invalid']]);
  });
});
