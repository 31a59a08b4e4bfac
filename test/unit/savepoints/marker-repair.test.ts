import fc from 'fast-check';
import assert from 'node:assert/strict';
import { quickFixes } from '../../../core/savepoints/editing/quick-fixes';
import { parseSavepoint } from '../../../core/savepoints/format/parse';
import { applyEdits } from '../../../core/savepoints/lint/fixes';
import { lintSavepoint } from '../../../core/savepoints/lint/lint';
import type { TextEdit } from '../../../core/savepoints/lint/problem';
import { RELEASED, sample, SAMPLE_PATH, sampleMarker } from '../../support/sample-savepoint';

const lint = (text, saved?) => lintSavepoint(parseSavepoint(text), { path: SAMPLE_PATH, saved });
const markerOf = (text) => text.slice(text.lastIndexOf('```text\nSAVEPOINT_V1'));

/** Whichever fix is offered must do, since the user cannot know which to take. */
function assertMended(original, damaged, saved?) {
  const problems = lint(damaged, saved);
  const fixes = quickFixes(problems, { start: 0, end: damaged.length });
  assert.equal(fixes.length > 0, problems.length > 0, damaged.slice(-450));
  for (const { action, title } of fixes) {
    const text = applyEdits(damaged, action as TextEdit[]);
    const story = `${damaged.slice(-450)}\n${title}:\n${text.slice(-450)}`;
    assert.deepEqual(lint(text), [], story);
    assert.equal(markerOf(text).trim(), markerOf(original).trim(), story);
    assert.equal(text.match(/RESUME_READY/g).length, 1, story);
  }
}

const FENCES = ['```', '```sh', '```text', '~~~', '````'];

/** Each way to damage one line. A slip within a path or a blocker gives another sound value, so it is no damage. */
function damages(line: string, next: string): string[] {
  const { length } = /^(?:SAVEPOINT_PATH|BLOCKERS):/.exec(line)?.[0] ?? line;
  const slips = [0, length >> 1, length - 1].map((at) => [
    line.slice(0, at) + line.slice(at + 1),
    `${line.slice(0, at)}x${line.slice(at)}`,
    `${line.slice(0, at)}x${line.slice(at + 1)}`,
  ]);
  const wholes = [` ${line}`, `\t${line}`, `- ${line}`, line.toLowerCase(), `${line}\n${line}`, 'Ask first', '```'];
  const added = ['', 'Ask first', ...FENCES].flatMap((each) => [`${each}\n${line}`, `${line}\n${each}`]);
  return [next, line + next, ...[...slips.flat(), ...wholes, ...added].map((each) => `${each}\n${next}`)];
}

describe('mending a damaged marker', () => {
  const cases = [
    ['a ready file, from the text alone', sample(), undefined],
    ['a blocked file, with its Point at hand', RELEASED, parseSavepoint(RELEASED)],
  ] as const;
  for (const [name, original, saved] of cases) {
    it(`gives back the old values after any damage to one line of ${name}`, () => {
      const lines = original.split('\n');
      for (let at = lines.length - 14; at < lines.length - 1; at++) {
        for (const damage of damages(lines[at], lines[at + 1]))
          assertMended(original, lines.toSpliced(at, 2, damage).join('\n'), saved);
      }
    });
  }

  it('does so whatever a line is replaced with', () => {
    const lines = sample().split('\n');
    const junk = fc.string().filter((text) => !text.includes('details/'));
    const property = fc.property(fc.integer({ min: lines.length - 14, max: lines.length - 2 }), junk, (at, text) =>
      assertMended(sample(), lines.toSpliced(at, 1, text).join('\n')),
    );
    fc.assert(property, { numRuns: 100 });
  });

  it('closes a fence that was left open anywhere above', () => {
    const lines = sample().split('\n');
    for (let at = 0; at < lines.length - 14; at++) {
      if (!/^#|^- /.test(lines[at])) continue;
      for (const fence of FENCES) assertMended(sample(), lines.toSpliced(at, 0, fence, 'make').join('\n'));
    }
    for (const fence of ['```text\nIf', 'wins.\n```'])
      assertMended(sample(), sample({ [fence]: fence.replace(/```\w*/, '') }));
  });

  it('reports a damaged marker that stands above a second one', () => {
    for (const first of [sampleMarker().replace('```text\n', ''), sampleMarker().replace('\nSAVE', '\n SAVE')]) {
      const codes = lint(sample({ '## Markers\n': `## Markers\n\n${first}\n` })).map(({ code }) => code);
      assert.ok(codes.includes('marker-duplicate'), first);
    }
  });
});
