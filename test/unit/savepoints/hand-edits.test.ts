import fc from 'fast-check';
import assert from 'node:assert/strict';
import { withAdvice } from '../../../core/platform/actions';
import type { CairnError } from '../../../core/platform/errors';
import { quickFixes } from '../../../core/savepoints/editing/quick-fixes';
import { fieldValue } from '../../../core/savepoints/format/document';
import { parseSavepoint } from '../../../core/savepoints/format/parse';
import { inspectSavepoint } from '../../../core/savepoints/inspect';
import { applyEdits } from '../../../core/savepoints/lint/fixes';
import type { TextEdit } from '../../../core/savepoints/lint/problem';
import { checkWorkspace, lintWorkspace } from '../../../core/savepoints/lint/workspace';
import { readWithMarker, recallFields } from '../../../core/savepoints/recall';
import { earlierText, refreshSavepoint } from '../../../core/savepoints/refresh';
import { handoffText } from '../../../core/savepoints/text';
import { composeSavepoint } from '../../../core/savepoints/write/compose';
import { authorBlockers, stillOpen } from '../../../core/savepoints/write/readiness';
import { BLANK_SNAPSHOT } from '../../../core/savepoints/write/snapshot';
import { resolveValidation } from '../../../core/savepoints/write/validation';
import { tempRepo } from '../../support/repo';
import { RELEASED, SAMPLE_PATH } from '../../support/sample-savepoint';
import { load, observe, save, SAVEPOINT } from '../../support/savepoint';

/** A refresh without Git, at a time when these files are changed. `saved` is what the last Point holds. */
async function refreshed(text: string, saved: string | undefined, files: string[]) {
  const [document, asSaved] = [parseSavepoint(text), saved === undefined ? undefined : parseSavepoint(saved)];
  const handoff = recallFields(document);
  const changes = files.map((path) => ({ path, code: ' M', conflicted: false }));
  const place = { root: '/r', workingDirectory: '/r', capturedAt: 'now', checkpoint: '0', fingerprint: '0' };
  const earlier = earlierText(document, asSaved);
  const blockers = [...stillOpen(earlier.typedBlocker), ...authorBlockers(handoff, false)];
  const content = {
    ...{ path: SAMPLE_PATH, handoff, redactions: 0, snapshot: { ...BLANK_SNAPSHOT, ...place, changes } },
    ...{ validation: resolveValidation(handoff.validation, []), blockers },
  };
  return (await composeSavepoint(content, earlier)).text;
}

const count = (text: string, part: string) => text.split(part).length - 1;

const EDITS = [
  '- Do not deploy on Friday',
  '  - Do not deploy on Friday',
  '- Owner: deploy on Friday',
  '- Blocker: deploy on Friday',
  '2. Do not deploy on Friday',
  '\nDo not deploy on Friday\n',
  '### Do not deploy on Friday',
  '## Do not deploy on Friday',
  '> Do not deploy on Friday',
  '| deploy on Friday | no |',
  '<!-- deploy on Friday -->',
  '~~~sh\nif true; then\n  deploy on Friday\nfi\n~~~',
  '```\ndeploy on Friday\n```',
];

describe('text typed into a Savepoint', () => {
  const writers = {
    'the first release': () => Promise.resolve(RELEASED),
    'this release': () => refreshed(RELEASED, RELEASED, ['cart.js', 'tax.js']),
  };
  for (const [writer, write] of Object.entries(writers)) {
    it(`stays and does not pile up with each refresh, wherever it is put in a file of ${writer}`, async () => {
      const saved = await write();
      const lines = saved.split('\n');
      const onItsOwn = fc
        .tuple(fc.nat(lines.length), fc.constantFrom(...EDITS), fc.boolean())
        .map(([at, edit, hasPoint]) => ({ text: lines.toSpliced(at, 0, edit).join('\n'), hasPoint }));
      const withinLine = fc
        .nat(saved.length)
        .map((at) => ({ text: `${saved.slice(0, at)} deploy on Friday ${saved.slice(at)}`, hasPoint: true }));
      const property = fc.asyncProperty(fc.oneof(onItsOwn, withinLine), async ({ text, hasPoint }) => {
        const first = await refreshed(text, hasPoint ? saved : undefined, ['first.js']);
        const second = await refreshed(first, first, ['second.js']);
        for (const result of [first, second]) {
          assert.ok(count(result, 'deploy on Friday') >= 1, result);
          const { marker, earlierMarkers } = parseSavepoint(result);
          assert.deepEqual([marker.fenced, marker.entries.length, earlierMarkers], [true, 9, []], result);
        }
        // A check is listed twice, in its status and in its evidence.
        assert.equal(
          count(
            second.replace(/^- Project validation: .*Friday.*\n(?=- Validation evidence:\n.*Friday)/m, ''),
            'Friday',
          ),
          1,
          second,
        );
        assert.equal(count(second, 'first.js'), 0, second);
        assert.equal(await refreshed(second, second, ['second.js']), second);
      });
      await fc.assert(property, { numRuns: 150 });
    });
  }

  it('comes out of the marker, which is whole again', async () => {
    for (const typed of ['- Blocker: deploy on Friday', '```\ndeploy on Friday\n```']) {
      const text = await refreshed(RELEASED.replace('\nSAVEPOINT_PATH', `\n${typed}$&`), RELEASED, []);
      assert.deepEqual([count(text, 'deploy on Friday'), count(text, '\nSAVEPOINT_V1')], [1, 1], text);
    }
  });

  it("is kept above a blocker of the first release's, though no Point tells which is which", async () => {
    const text = await refreshed(RELEASED.replace('- Blocker:\n', '$&  - Ask first\n'), undefined, []);
    assert.equal(count(text, 'Ask first'), 1);
  });

  it('does not keep a stale list that the text cut in two', async () => {
    const text = await refreshed(RELEASED.replace('- Changed:\n', '$&Ask first\n'), RELEASED, ['first.js']);
    assert.ok(text.includes('- Changed:\n  - `first.js`\nAsk first\n- Created: none\n'), text);
  });

  it('turns the references of the first release back into what was typed', async () => {
    const text = await refreshed(RELEASED, RELEASED, []);
    assert.doesNotMatch(text, /&lt;|&#|by hand/);
    assert.equal(fieldValue(parseSavepoint(text), 'Goal'), 'Reject `qty <= 10` in `rules[i](cart)`');
  });
});

const shop = () => tempRepo({ 'cart.js': 'export const total = 1;\n', 'tax.js': 'export const rate = 2;\n' });
const refresh = async (repo, options?) => refreshSavepoint(await repo.open(), undefined, options);
const edit = (repo, before, after) => repo.write({ [SAVEPOINT]: repo.read(SAVEPOINT).replace(before, after) });

describe('an edit to a line that Cairn wrote', () => {
  it('stays below the fresh line, and is told once', async () => {
    const repo = shop();
    await save(repo);
    edit(repo, '- Created: none', '- Created: a table in staging');
    edit(repo, 'PROMPT_READY: yes', 'PROMPT_READY: ask legal');
    assert.match((await refresh(repo)).warnings.join('\n'), /marker was written afresh[^]*"Created" was worked out/);
    assert.deepEqual((await refresh(repo)).warnings, []);
    const text = repo.read(SAVEPOINT);
    assert.equal(count(text, '- Created: none\n- Added by hand to Created: a table in staging\n'), 1);
    assert.equal(count(text, 'legal'), 1);
  });
});

describe('notes typed into a Savepoint', () => {
  it('go with the handoff as text', async () => {
    const repo = shop();
    await save(repo, { risks: ['a < b'], unresolvedBlockers: 'Ask Finance' });
    assert.doesNotMatch(handoffText(await readWithMarker(repo.path(SAVEPOINT))), /by hand/);
    edit(repo, '- Exact Risks', '  - Rounding\n$&');
    edit(repo, '## Validation Manifest', '- Do not deploy on Friday\n\n```py\nif a:\n    b()\n```\n\n$&');
    edit(repo, 'Then read', 'Answer in French.\n$&');
    const [, notes] = /- Notes added by hand:\n([^]*)\n\nThis handoff/.exec(
      handoffText(await readWithMarker(repo.path(SAVEPOINT))),
    );
    const typed = '  - Rounding\n\n- Do not deploy on Friday\n\n```py\nif a:\n    b()\n```\n\nAnswer in French.';
    assert.equal(notes.replace(/^ {2}/gm, ''), typed);
  });

  it('are not replaced by a new save without a word, before or after a refresh', async () => {
    const repo = shop();
    await save(repo);
    for (const refreshes of [false, true]) {
      edit(repo, '- Risks/pitfalls', '- Do not deploy on Friday\n$&');
      if (refreshes) await refresh(repo);
      else await assert.rejects(save(repo), (error: CairnError) => withAdvice(error).includes('save --refresh'));
      const { warnings } = await save(repo, {}, { force: !refreshes });
      const [, place] = /"- Do not deploy on Friday".*`git show (\S+)`/.exec(warnings.join());
      assert.match(repo.git('show', place), /^- Do not deploy on Friday$/m);
    }
    assert.deepEqual((await save(repo)).warnings, []);
  });

  it('keep their line endings', async () => {
    const repo = shop();
    await save(repo);
    edit(repo, '- Risks/pitfalls', '- Do not deploy on Friday\n$&');
    repo.write({ [SAVEPOINT]: `\uFEFF${repo.read(SAVEPOINT).replaceAll('\n', '\r\n')}` });
    await refresh(repo);
    assert.deepEqual((await refresh(repo)).warnings, []);
    assert.match(repo.read(SAVEPOINT), /\r\n- Do not deploy on Friday\r\n/);
    assert.doesNotMatch(repo.read(SAVEPOINT), /(?<!\r)\n|\r\r|by hand/);
    assert.equal((await load(repo)).state, 'ready');
  });
});

describe('a blocker typed into a Savepoint', () => {
  const places: Record<string, [string | RegExp, string]> = {
    'in place of none': ['- Blocker: none', '- Blocker: Wait for approval'],
    'as a second field': ['- Blocker: none', '$&\n- Blocker: Wait for approval'],
    'below none': ['- Blocker: none', '$&\n  - Wait for approval'],
    'in another section': ['- Risks/pitfalls', '- Blocker: Wait for approval\n$&'],
    'below the marker': [/$/, '- Blocker: Wait for approval\n'],
    'with no space': ['- Blocker: none', '- Blocker:Wait for approval'],
    'in bold': ['- Risks/pitfalls', '* **Blocker:** Wait for approval\n$&'],
    'as a list': ['- Risks/pitfalls', '- blockers:\n  - Wait for approval\n$&'],
    'as a paragraph': ['## Required Reading', 'BLOCKER: Wait for approval\n\n$&'],
    'among the open questions': ['approval blockers: none', 'approval blockers: Wait for approval'],
  };
  it('blocks a ready file and is shown, wherever it is typed', async () => {
    const repo = shop();
    await save(repo);
    const ready = repo.read(SAVEPOINT);
    for (const [place, [before, after]] of Object.entries(places)) {
      repo.write({ [SAVEPOINT]: ready.replace(before, after) });
      const { state, reasons } = await load(repo);
      assert.deepEqual([state, reasons.at(-1).message], ['blocked', 'Still open: Wait for approval'], place);
      assert.equal((await inspectSavepoint(repo.path(SAVEPOINT))).report.resume_ready, false, place);
      assert.equal(count(handoffText(await readWithMarker(repo.path(SAVEPOINT))), 'Wait for approval'), 1, place);

      for (const round of ['first', 'second']) {
        const { reasons } = await refresh(repo);
        assert.deepEqual(
          reasons,
          [{ code: 'unresolved-blockers-recorded', message: 'Still open: Wait for approval' }],
          place,
        );
        assert.equal(count(repo.read(SAVEPOINT), 'Wait for approval'), 1, `${place}, ${round} refresh`);
        assert.match(repo.read(SAVEPOINT), /^- Next action: .*\n- Blocker:/m, place);
      }
    }
  });

  it('is not a way of saying that there is none, nor a line of quoted code', async () => {
    const repo = shop();
    await save(repo);
    edit(repo, '- Blocker: none', '- Blocker: None so far.\n- Blockers: n/a\n\n```yaml\nblockers: 3\n```');
    assert.equal((await load(repo)).state, 'ready');
  });

  it("stays as it was typed, while Cairn's own blockers come and go around it", async () => {
    const repo = shop();
    await save(repo);
    const typed = '- Blocker: Is `a <= b` right in\n  ```py\n  if a:\n\n      b()\n  ```\n';
    edit(repo, '- Blocker: none\n', typed);
    await refresh(repo, { assertNoActiveCommands: false });
    assert.ok(repo.read(SAVEPOINT).includes(`${typed}  - A command may still be running`));
    assert.match((await load(repo)).reasons[0].message, /\nif a:\n\n {4}b\(\)\n```$/);
    await refresh(repo, { assertNoActiveCommands: true });
    assert.ok(repo.read(SAVEPOINT).includes(`${typed}\n## Repo Snapshot`));

    edit(repo, typed, '- Blocker: none\n');
    assert.match(withAdvice((await load(repo)).reasons[0]), /^This is settled.*save --refresh/);
  });

  it("is told from Cairn's own in a clone that lacks the Point", async () => {
    const [repo, clone] = [shop(), shop()];
    await save(repo, {}, { assertNoActiveCommands: false });
    clone.write({ [SAVEPOINT]: repo.read(SAVEPOINT).replace('- Blocker:\n', '$&  - Wait for approval\n') });
    await refresh(clone, { assertNoActiveCommands: true });
    assert.match(clone.read(SAVEPOINT), /- Blocker:\n {2}- Wait for approval\n\n/);
  });

  it('still blocks after a refresh when it was typed into the marker', async () => {
    const repo = shop();
    await save(repo);
    edit(repo, 'RESUME_READY: yes\nBLOCKERS: none', 'RESUME_READY: no\nBLOCKERS: wait-for-legal');
    assert.deepEqual((await refresh(repo)).blockers, ['unresolved-blockers-recorded']);
    assert.match(repo.read(SAVEPOINT), /- Blocker:\n {2}- wait-for-legal\n/);
  });

  it("outlasts Cairn's own blocker, until it is taken out", async () => {
    const repo = shop();
    await save(repo, {}, { assertNoActiveCommands: false });
    edit(repo, '- Blocker:\n', '$&  - Wait for approval\n');
    assert.deepEqual((await load(repo)).blockers, ['unresolved-blockers-recorded', 'active-commands-not-asserted']);
    assert.deepEqual((await refresh(repo, { assertNoActiveCommands: true })).blockers, [
      'unresolved-blockers-recorded',
    ]);
    assert.deepEqual(
      (await load(repo)).reasons.map(({ message }) => message),
      ['Still open: Wait for approval'],
    );
    edit(repo, 'Wait for approval', 'none');
    assert.deepEqual((await refresh(repo)).blockers, []);
  });
});

describe('a file to inspect first that is gone', () => {
  const listed = (text) => parseSavepoint(text).filesToInspect.map(({ path }) => path);

  it('is followed to its new name, or dropped', async () => {
    const repo = shop();
    await save(repo, { filesToInspectFirst: ['cart.js:1', 'tax.js'] });
    repo.write({ 'cart.js': null, 'src/basket.js': repo.read('cart.js'), 'tax.js': null });
    const blocker = (await load(repo)).reasons.find(({ code }) => code === 'required-file-missing');
    assert.match(withAdvice(blocker), /\(now src\/basket.js:1\).*`cairn save --refresh`.*--drop-missing`/);

    const text = repo.read(SAVEPOINT);
    for (const form of [text, text.replace(/first:\n.*\n.*/, 'first: cart.js:1, tax.js')]) {
      const document = parseSavepoint(form);
      const problems = lintWorkspace(document, await checkWorkspace(repo.path(SAVEPOINT), document));
      const fixes = quickFixes(
        problems.filter(({ code }) => code === 'required-file-missing'),
        { start: 0, end: form.length },
      );
      assert.deepEqual(
        fixes.map(({ title, action }) => [title, listed(applyEdits(form, action as TextEdit[]))]),
        [
          ['Follow the rename to src/basket.js:1', ['src/basket.js:1', 'tax.js']],
          ['Drop cart.js:1 from the list', ['tax.js']],
          ['Drop tax.js from the list', ['cart.js:1']],
        ],
      );
    }

    await observe(repo, 'npm test', 0);
    assert.deepEqual((await refresh(repo)).blockers, ['required-file-missing']);
    const { blockers, warnings } = await refresh(repo, { dropMissing: true });
    assert.deepEqual([blockers, warnings], [[], ['Dropped tax.js from the files to inspect first.']]);
    assert.deepEqual(listed(repo.read(SAVEPOINT)), ['src/basket.js:1']);
  });

  it('is followed when its folder was renamed in a commit before the save', async () => {
    const repo = tempRepo({ 'lib/cart.js': 'export const total = 1;\n' });
    repo.git('mv', 'lib', 'src');
    repo.git('commit', '-m', 'Move the code');
    await save(repo, { filesToInspectFirst: ['lib', 'lib/cart.js'] });
    assert.deepEqual((await refresh(repo)).blockers, []);
    assert.deepEqual(listed(repo.read(SAVEPOINT)), ['src', 'src/cart.js']);
  });
});
