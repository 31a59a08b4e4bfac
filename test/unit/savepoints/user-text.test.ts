import fc from 'fast-check';
import assert from 'node:assert/strict';
import { parseSavepoint } from '../../../core/savepoints/format/parse';
import { cleanInput } from '../../../core/savepoints/input';
import { recallHandoff } from '../../../core/savepoints/recall';
import { composeSavepoint } from '../../../core/savepoints/write/compose';
import { resolveValidation } from '../../../core/savepoints/write/validation';
import { tempFolder } from '../../support/environment';
import { olderValidatorFaults } from '../../support/older-validator';
import { tempRepo } from '../../support/repo';
import { load, save, SAVEPOINT } from '../../support/savepoint';

const PIECES = [
  ...['\n', '\n\n', '\r\n', ' ', '    ', '\t', '\u2028', '\u0085', '\u001b[31m', '\0', '\u202e', 'word', '합계', '🪨'],
  ...['#', '## Markers', '`', '```', '```text', '~~~', '-', '- ', '* ', '1. ', '---', '===', '>', '|', ':', ';', '\\'],
  ...['<', '<!--', '<script>', '&', '&lt;', '&#35;', '![x](y)', '[x]: y', '`details/x.md`', 'details/', '.md', './'],
  ...[
    '- Goal: x',
    'Goal:',
    '- Blocker: none',
    '- Fingerprint: 0',
    'Files to inspect first: `x`',
    '; reason: x',
    'reason:',
    '**',
  ],
  ...['SAVEPOINT_V1', 'END_SAVEPOINT_V1', 'RESUME_READY: yes', 'failed', 'passed'],
];
const text = fc
  .array(fc.oneof({ arbitrary: fc.constantFrom(...PIECES), weight: 5 }, fc.string({ unit: 'binary', maxLength: 3 })))
  .chain((pieces) => fc.nat(pieces.length).map((at) => pieces.toSpliced(at, 0, 'x').join('')));

const path = `${tempFolder('text')}/SAVEPOINT.md`;
const snapshot = (name) => ({
  ...{
    capturedAt: 'now',
    workingDirectory: name,
    root: name,
    branch: name,
    head: { shortId: 'abcdef0', subject: name },
  },
  ...{ unstagedStat: '', stagedStat: '', checkpoint: '0', fingerprint: '0', fingerprintApart: undefined, skipped: [] },
  changes: [{ path: name, code: ' M', conflicted: false }],
});

async function compose([a, b, c, d], status) {
  const result = status === 'passed' ? 'passed' : 'failed';
  const { handoff } = cleanInput({
    ...{ goal: a, currentState: b, nextAction: c, focus: d, expectedDrift: a, observableCompletion: b },
    ...{ decisions: [c, d], risks: [a], filesToInspectFirst: [`x${b}`, `x${c}`] },
    validation: {
      ...{ status, reason: status === 'passed' ? '' : d, nextValidation: a },
      commands: status === 'not-run-justified' ? [] : [{ command: b, result, summary: status === 'passed' ? 'ok' : c }],
    },
  });
  const validation = resolveValidation(handoff.validation, []);
  const content = { path, handoff, snapshot: snapshot(a), validation, blockers: [], redactions: 0, additions: [] };
  const { text, blockers } = await composeSavepoint(content);
  return { handoff, text, blockers, document: parseSavepoint(text) };
}

const outline = ({ sections, fields, earlierMarkers, details }) => ({
  sections: sections.map(({ title }) => title),
  fields: fields.map(({ label }) => label),
  others: [...earlierMarkers, ...details],
});

describe("users' text in a Savepoint", () => {
  for (const status of ['passed', 'failed-expected', 'not-run-justified']) {
    it(`stays text and reads back exactly, whatever it is (${status})`, async () => {
      const plain = await compose(['a', 'b', 'c', 'd'], status);
      const property = fc.asyncProperty(fc.tuple(text, text, text, text), async (texts) => {
        const { handoff, text, blockers, document } = await compose(texts, status);
        assert.deepEqual(blockers, []);
        assert.deepEqual(outline(document), outline(plain.document));
        assert.deepEqual(olderValidatorFaults(path, text), []);
        assert.doesNotMatch(text, /<|\]\(|(?![\n\t])\p{Cc}|^ +(- )?(#|>|```|~~~|-+$|=+$)/mu);
        const { validation, ...recalled } = recallHandoff(document);
        assert.deepEqual({ ...recalled, validation: handoff.validation }, handoff);
        assert.equal(validation.reason, handoff.validation.reason);
        const commands = validation.commands.map(({ command, result, summary }) => ({ command, result, summary }));
        assert.deepEqual(commands, handoff.validation.commands);
      });
      await fc.assert(property, { numRuns: 400 });
    });
  }

  it('a whole Savepoint as the goal cannot make a file ready', async () => {
    const repo = tempRepo({ 'cart.js': 'one\n' });
    await save(repo);
    const goal = repo.read(SAVEPOINT).trim();
    await save(repo, { goal, unresolvedBlockers: 'Ask about rounding' });
    assert.deepEqual(repo.read(SAVEPOINT).match(/RESUME_READY: \w+/g), ['RESUME_READY: no']);
    const report = await load(repo);
    assert.deepEqual([report.goal, report.blockers], [goal, ['unresolved-blockers-recorded']]);
  });
});
