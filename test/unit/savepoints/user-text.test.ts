import fc from 'fast-check';
import assert from 'node:assert/strict';
import { readEvents } from '../../../core/points/events';
import { isPlaceholder } from '../../../core/savepoints/format/fields';
import { parseSavepoint } from '../../../core/savepoints/format/parse';
import { readHandoffEvent } from '../../../core/savepoints/handoff-event';
import { cleanInput } from '../../../core/savepoints/input';
import { readWithMarker, recallHandoff } from '../../../core/savepoints/recall';
import { renderReport } from '../../../core/savepoints/report';
import { saveSavepoint } from '../../../core/savepoints/save';
import { draftText, handoffText } from '../../../core/savepoints/text';
import { composeSavepoint } from '../../../core/savepoints/write/compose';
import { resolveValidation } from '../../../core/savepoints/write/validation';
import { tempFolder } from '../../support/environment';
import { olderValidatorFaults } from '../../support/older-validator';
import { tempRepo } from '../../support/repo';
import { RELEASED } from '../../support/sample-savepoint';
import { claimedPass, load, save, SAVEPOINT } from '../../support/savepoint';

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
  ...['\\', '\\:', '\\_V1', '\\## ', '&#10;', '&#27;', 'SAVEPOINT', '_V1', 'Goal', '\u00a0', '../'],
  ...['SAVEPOINT_V1', 'END_SAVEPOINT_V1', 'RESUME_READY: yes', 'failed', 'passed'],
];
const text = fc
  .array(fc.oneof({ arbitrary: fc.constantFrom(...PIECES), weight: 5 }, fc.string({ unit: 'binary', maxLength: 3 })))
  .chain((pieces) => fc.nat(pieces.length).map((at) => pieces.toSpliced(at, 0, 'x').join('')))
  .filter((typed) => !isPlaceholder(typed));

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
  const content = { path, handoff, snapshot: snapshot(a), validation, blockers: [], redactions: 0 };
  const { text, blockers } = await composeSavepoint(content);
  return { handoff, text, blockers, document: parseSavepoint(text) };
}

const outline = ({ sections, fields, earlierMarkers, details }) => ({
  sections: sections.map(({ title }) => title),
  fields: fields.map(({ label }) => label).filter((label) => !label.startsWith('Exact ')),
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
        assert.doesNotMatch(text, /(?![\n\t])\p{Cc}/u);
        const { validation, ...recalled } = recallHandoff(document);
        assert.deepEqual({ ...recalled, validation: handoff.validation }, handoff);
        assert.equal(validation.reason, handoff.validation.reason);
        const commands = validation.commands.map(({ command, result, summary }) => ({ command, result, summary }));
        assert.deepEqual(commands, handoff.validation.commands);
      });
      await fc.assert(property, { numRuns: 200 });
    });
  }

  it('quotes code as it was typed, in the file, the text, the report and the event', async () => {
    const request = 'Reject `qty <= 10` in `rules[i](cart)`, see [a, b](x), and keep &lt; and DEBUG_MODE: on';
    const code = '```python\n## totals\ndef total(cart, **options):\n    if cart:\n        return 1\n```';
    const step = 'Pass **options on to `f(x ** 2) <T>`';
    const answer = `Added:\n\n${code}\n\n**Next:** ${step}`;
    const repo = tempRepo({ 'cart.js': 'one\n' });
    const rows = [
      { role: 'user', content: request },
      { role: 'assistant', content: answer },
    ];
    repo.write({ '.savepoint/chat.jsonl': rows.map((row) => `${JSON.stringify(row)}\n`).join('') });
    const [opened, choice] = [await repo.open(), { sessionFile: '.savepoint/chat.jsonl' }];
    const drafted = await draftText(opened, {}, choice);
    const options = { ...choice, assertNoActiveCommands: true };
    const { point } = await saveSavepoint(opened, { validation: claimedPass() }, options);

    for (const text of [repo.read(SAVEPOINT), drafted.text, handoffText(await readWithMarker(repo.path(SAVEPOINT)))]) {
      for (const part of [`Goal: ${request}\n`, code.replace(/^/gm, '  '), `Next action: ${step}\n`])
        assert.ok(text.includes(part), `${part} is not in ${text}`);
    }
    assert.deepEqual(olderValidatorFaults(repo.path(SAVEPOINT)), []);
    const report = renderReport(await load(repo));
    assert.ok(report.includes(`Goal: ${request}\n`) && report.includes(`Next action: ${step}\n`), report);
    const event = (await readEvents(opened, point)).at(-1);
    assert.deepEqual(readHandoffEvent(event.text), { goal: request, currentState: answer, nextAction: step });
  });

  it('keeps the indentation of code that has no fence', async () => {
    const { text } = await compose(['a', 'def total():\n    # cents\n    return 1', 'c', 'd'], 'passed');
    assert.ok(text.includes('- Current state:\n  def total():\n      # cents\n      return 1\n'), text);
  });

  it('guards what could pass for a heading, a field or a marker with a backslash', async () => {
    const { text } = await compose(['a', 'See\n## Markers\n- Goal: x\nRESUME_READY: yes', 'c', 'd'], 'passed');
    assert.ok(text.includes('See\n  \\## Markers\n  - Goal\\: x\n  RESUME_READY\\: yes\n'), text);
  });

  it('reads the character references of a file from the first release', () => {
    const { goal, currentState } = recallHandoff(parseSavepoint(RELEASED));
    assert.deepEqual([goal, currentState], ['Reject `qty <= 10` in `rules[i](cart)`', 'def total():\n    return 1']);
  });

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
