import assert from 'node:assert/strict';
import fc from 'fast-check';
import { fieldValue, findField, markerValue } from '../../../core/savepoints/format/document';
import { isPlaceholder } from '../../../core/savepoints/format/fields';
import { parseSavepoint } from '../../../core/savepoints/format/parse';
import { readValidation } from '../../../core/savepoints/format/validation';
import { lintSavepoint } from '../../../core/savepoints/lint/lint';
import { sample, sampleMarker, SAVED_FORMS, textAt } from '../../support/sample-savepoint';

describe('parsing a Savepoint', () => {
  for (const [form, save] of Object.entries(SAVED_FORMS)) {
    it(`reads values and their places in a file with ${form}`, () => {
      const text = save(sample({ 'Retry failed uploads.': 'Retry\n  - small files\n\n    first' }));
      const document = parseSavepoint(text);
      assert.equal(fieldValue(document, 'Goal'), 'Retry\n- small files\n\n  first');
      assert.equal(textAt(text, findField(document, 'Goal').labelRange), 'Goal');
      assert.equal(textAt(text, findField(document, 'Changed').valueRange), '`src/upload.ts`, `src/retry.ts`');
      assert.equal(markerValue(document, 'BLOCKERS'), 'none');
      assert.deepEqual(lintSavepoint(document), []);
    });
  }

  const structure = `## Markers\n- Goal: Another.\n${sampleMarker('/elsewhere/SAVEPOINT.md')}`;
  const quotings = {
    'on indented lines': { 'Retry failed uploads.': `Quote:\n${structure}`.replaceAll('\n', '\n  ') },
    'in a longer fence': { '# Savepoint': `\`\`\`\`text\n${structure}\n\`\`\`\`` },
    'in a tilde fence': { '# Savepoint': `~~~\n${structure}\n~~~` },
    'after an indented fence that never closes': { 'Retry failed uploads.': 'Quote:\n  ```\n  ## Markers' },
  };
  for (const [where, changes] of Object.entries(quotings)) {
    it(`takes headings, labels and markers ${where} for text`, () => {
      const document = parseSavepoint(sample(changes));
      assert.equal(document.sections.length, 8);
      assert.deepEqual(lintSavepoint(document), []);
    });
  }

  const lists = [
    ['`a.ts`, `b c.ts` and `d.ts`', ['a.ts', 'b c.ts', 'd.ts']],
    ['\n   - `a.ts` — calls `retry()`\n   - `b.ts` (new)', ['a.ts', 'b.ts']],
    ['src/a.ts, b.ts - the caller of c.ts', ['src/a.ts', 'b.ts']],
    ['`` odd`name.ts ``', ['odd`name.ts']],
    ['see `details/files.md`', []],
    ['none.', []],
  ];
  for (const [list, paths] of lists) {
    it(`finds the files to inspect in ${JSON.stringify(list)}`, () => {
      const text = sample({ 'first: `src/retry.ts`': `first: ${list}` });
      const { filesToInspect } = parseSavepoint(text);
      assert.deepEqual(
        filesToInspect.map(({ path, range }) => [path, textAt(text, range)]),
        [...paths].map((path) => [path, path]),
      );
    });
  }

  it('finds cited detail files, but not in a code fence or a longer path', () => {
    const { details } = parseSavepoint('See `details/a.md`, `docs/details/b.md`.\n```\n`details/c.md`\n```\n');
    assert.deepEqual(details, [{ path: 'details/a.md', range: { start: 5, end: 17 } }]);
  });

  it('keeps every range within the text, however the lines are mixed', () => {
    const line = fc.oneof(fc.constantFrom(...sample().split('\n')), fc.string());
    fc.assert(
      fc.property(fc.array(line, { maxLength: 80, size: 'max' }), (lines) => {
        const text = lines.join('\n');
        for (const { range, fix } of lintSavepoint(parseSavepoint(text))) {
          for (const { start, end } of [range, ...(fix?.edits.map((edit) => edit.range) ?? [])]) {
            assert.ok(0 <= start && start <= end && end <= text.length);
          }
        }
      }),
    );
  });
});

describe('placeholders', () => {
  it('are told from code and from redacted values', () => {
    const blanks = ['', 'TBD', '`todo`', 'Unknown.', '?', '<the goal>'];
    const answers = ['Return Promise<void>', '<redacted>', '<b>bold</b>', 'Unknown flags are refused', 'none'];
    assert.deepEqual([...blanks, ...answers].filter(isPlaceholder), blanks);
  });
});

describe('reading project validation', () => {
  const wordings = {
    '`npm run lint` passed; `npm test` passed.': 'passed',
    '12 passed, 0 failed': 'passed',
    '`npm test` failed': 'failed-blocking',
    '10 passed, 2 failed': 'failed-blocking',
    'has not passed yet': 'not-run-unknown',
    "hasn't passed yet": 'not-run-unknown',
    'still running\npassed last week': 'not-run-unknown',
    '`Not-Run-Justified`: only docs changed': 'not-run-justified',
    '- failed-expected: see below': 'failed-expected',
  };
  for (const [value, status] of Object.entries(wordings)) {
    it(`reads ${JSON.stringify(value)} as ${status}`, () => assert.equal(readValidation(value).status, status));
  }

  it('sees a failure only where one is reported', () => {
    const failures = ['3 failed', '10 failed', '1 error', 'errors: 2', '0 errors, 4 failures', 'lint failed', 'FAIL'];
    const successes = [
      '12 passed, 0 failed',
      'failed: 0, errors=0',
      'no failures',
      '2 skipped, 1 xfailed',
      'error-page.test.ts',
      'covers error handling',
      '`jest --only-failed`',
    ];
    const reports = (summary) => readValidation(`passed: \`npm test\` - ${summary}`).reportsFailure;
    assert.deepEqual([...failures, ...successes].filter(reports), failures);
  });

  it('finds the evidence and the reason of an expected failure, also on further lines', () => {
    const validation = readValidation('failed-expected\n- failed: `make e2e` - 1 of 9\n- reason: no database');
    assert.equal(validation.hasFailureEvidence, true);
    assert.equal(validation.reason, 'no database');
  });
});
