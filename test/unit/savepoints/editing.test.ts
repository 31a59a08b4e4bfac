import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { completeSavepoint } from '../../../core/savepoints/editing/completion';
import { hoverSavepoint } from '../../../core/savepoints/editing/hover';
import { findLinks } from '../../../core/savepoints/editing/links';
import { quickFixes } from '../../../core/savepoints/editing/quick-fixes';
import { parseSavepoint } from '../../../core/savepoints/format/parse';
import { lintSavepoint } from '../../../core/savepoints/lint/lint';
import { fakeToken } from '../../support/secrets';
import { applyEdits } from '../../../core/savepoints/lint/fixes';
import { sample, SAMPLE_PATH, textAt } from '../../support/sample-savepoint';

/** `‸` stands for the cursor. */
function withCursor(changes) {
  const marked = sample(changes);
  const text = marked.replace('‸', '');
  return { text, document: parseSavepoint(text), offset: marked.indexOf('‸') };
}

describe('completion in a Savepoint', () => {
  const STATUSES = ['passed', 'failed-expected', 'not-run-justified', 'failed-blocking', 'not-run-unknown'];
  // Taking the first choice gives the sample back, less any value that is left to type.
  const cases = [
    ['a marker value', { 'MODE: file': 'MODE: ‸' }, ['file', 'text'], {}],
    ['a marker value right after its colon', { 'MODE: file': 'MODE:‸' }, ['file', 'text'], {}],
    ['the middle of a marker value', { 'PROMPT_READY: yes': 'PROMPT_READY: ma‸ybe' }, ['yes', 'no'], {}],
    ['the path of the file', { [SAMPLE_PATH]: '‸' }, [SAMPLE_PATH, 'not-written'], {}],
    ['a missing marker key', { 'BLOCKERS: none': 'BL‸' }, ['BLOCKERS'], { 'BLOCKERS: none': 'BLOCKERS: ' }],
    ['a status, keeping the evidence', { 'passed: ': 'fa‸il: ' }, STATUSES, {}],
    ['a missing field', { 'Branch: recorded': '‸' }, ['Branch'], { 'Branch: recorded': 'Branch: ' }],
    ['a missing section', { 'Recovery Notes': 'Rec‸' }, ['Recovery Notes'], {}],
  ];
  for (const [what, changes, labels, left] of cases) {
    it(`completes ${what}`, () => {
      const { text, document, offset } = withCursor(changes);
      const completions = completeSavepoint(document, offset, SAMPLE_PATH);
      assert.deepEqual(
        completions.map(({ label }) => label),
        labels,
      );
      assert.equal(applyEdits(text, [completions[0]]), sample(left));
    });
  }

  it('stays quiet in prose', () => {
    for (const changes of [{ 'Retry ': 'Retry ‸' }, { '31 tests': '31 ‸' }, { '- Project v': '- Pro‸ject v' }]) {
      const { document, offset } = withCursor(changes);
      assert.deepEqual(completeSavepoint(document, offset), []);
    }
  });
});

describe('hover in a Savepoint', () => {
  const cases = [
    [{ RESUME_READY: 'RESUME‸_READY' }, 'RESUME_READY', /fresh agent/],
    [{ 'not-needed': 'not‸-needed' }, 'not-needed', /None is cited/],
    [{ 'passed: ': 'failed-ex‸pected: ' }, 'failed-expected', /known reason/],
    [{ 'passed: `npm test` - 31 tests': 'it pas‸sed' }, 'it passed', /reads as `passed`/],
    [{ 'Expected drift': 'Expec‸ted drift' }, 'Expected drift from captured state', /without blocking/],
  ];
  for (const [changes, word, explanation] of cases) {
    it(`explains ${word}`, () => {
      const { text, document, offset } = withCursor(changes);
      const hover = hoverSavepoint(document, offset);
      assert.equal(textAt(text, hover.range), word);
      assert.match(hover.markdown, explanation);
    });
  }

  it("never repeats the document's own Markdown", () => {
    const { document, offset } = withCursor({ 'BLOCKERS: none': 'BLOCKERS: ![x‸](https://example.invalid)' });
    assert.doesNotMatch(hoverSavepoint(document, offset).markdown, /example/);
  });
});

describe('links in a Savepoint', () => {
  it('lead to details and to files of the repository that exist, and nowhere else', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'cairn-links-'));
    try {
      const root = join(folder, 'repo');
      for (const path of ['src/retry.ts', '.savepoint/details/plan.md', '../outside.txt']) {
        mkdirSync(dirname(join(root, path)), { recursive: true });
        writeFileSync(join(root, path), '');
      }
      const text = sample({ 'Retry failed uploads.': 'Read `details/plan.md`, `../outside.txt` and `src`.' });
      const links = await findLinks(parseSavepoint(text), join(root, '.savepoint/SAVEPOINT.md'), root);
      const source = ['src/retry.ts', join(root, 'src/retry.ts')];
      assert.deepEqual(
        links.map(({ range, target }) => [textAt(text, range), target]),
        [['details/plan.md', join(root, '.savepoint/details/plan.md')], source, source, source],
      );
    } finally {
      rmSync(folder, { recursive: true });
    }
  });
});

describe('quick fixes in a Savepoint', () => {
  function fixesAtCursor(changes) {
    const { text, document, offset } = withCursor(changes);
    return { text, fixes: quickFixes(lintSavepoint(document), { start: offset, end: offset }) };
  }

  it('offers one repair for several faults of the marker', () => {
    const { fixes } = fixesAtCursor({ 'PROMPT_READY: yes\nDISK_RECORDED: yes\n': '', SAVEPOINT_V1: 'SAVE‸POINT_V1' });
    assert.deepEqual(
      fixes.map(({ title, problems }) => [title, problems.length]),
      [['Repair the marker', 2]],
    );
  });

  it('offers to redact one secret or all of them', () => {
    const other = fakeToken();
    const { text, fixes } = fixesAtCursor({ 'Retry failed': `‸${fakeToken()} ${other}` });
    assert.deepEqual(
      fixes.map(({ action }) => applyEdits(text, action)),
      [sample({ 'Retry failed': `[redacted] ${other}` }), sample({ 'Retry failed': '[redacted] [redacted]' })],
    );
  });
});
