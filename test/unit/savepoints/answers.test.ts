import assert from 'node:assert/strict';
import { beginObserving, finishObserving } from '../../../core/evidence/observe';
import { draftSavepoint } from '../../../core/savepoints/draft';
import { saveSavepoint } from '../../../core/savepoints/save';
import { suggestAnswers, toInput } from '../../../core/savepoints/drafting/answers';
import { tempRepo } from '../../support/repo';

const TEXTS = { goal: 'Round the totals', currentState: 'Half done', nextAction: 'Round the tax' };
const QUIET = { assertNoActiveCommands: true };

/** Saves as the steps do when Enter accepts every suggestion but `typed`. */
async function answer(repo, typed = {}, circumstances = {}) {
  const opened = await repo.open();
  const draft = await draftSavepoint(opened);
  const input = toInput(draft, { ...suggestAnswers(draft), ...typed }, { selected: [], unsaved: [], ...circumstances });
  return { input, ...(await saveSavepoint(opened, input, QUIET)) };
}

describe('the answers of Create Savepoint', () => {
  let repo;
  beforeEach(() => (repo = tempRepo({ 'cart.js': 'one', 'tax.js': 'one' })));

  it('never suggest a result that nobody gave', async () => {
    assert.deepEqual((await answer(repo, TEXTS)).blockers, ['validation-not-run-unknown']);
  });

  for (const validation of ['passed', 'failed-expected', 'not-run-justified']) {
    it(`make a ready Savepoint with the status ${validation}`, async () => {
      const typed = { ...TEXTS, validation, command: 'npm test', reason: 'Tax is next', nextValidation: 'npm test' };
      const saved = await answer(repo, typed);
      assert.deepEqual([saved.blockers, saved.validation], [[], { status: validation, evidence: 'claimed' }]);
    });
  }

  it('offer a claimed pass again only while the files are the same', async () => {
    await answer(repo, { ...TEXTS, validation: 'passed', command: 'npm test' });
    assert.equal((await answer(repo)).validation.status, 'passed');
    repo.write({ 'cart.js': 'two' });
    assert.equal((await answer(repo)).validation.status, 'not-run-unknown');
  });

  it('take an observed run', async () => {
    const opened = await repo.open();
    await finishObserving(opened, await beginObserving(opened, 'npm test', 'run'), 0);
    assert.deepEqual((await answer(repo, TEXTS)).validation, { status: 'passed', evidence: 'observed' });
  });

  it('keep decisions and files for the same goal, and for another only quote the decisions', async () => {
    const notes = { decisions: ['Round half up'], filesToInspectFirst: ['tax.js'] };
    await saveSavepoint(await repo.open(), { ...TEXTS, ...notes }, QUIET);
    repo.write({ 'cart.js': 'two' });
    const pick = ({ input: { decisions, filesToInspectFirst } }) => ({ decisions, filesToInspectFirst });
    assert.deepEqual(pick(await answer(repo)), notes);
    const other = pick(await answer(repo, { goal: 'Add coupons' }));
    assert.deepEqual(other.filesToInspectFirst, ['cart.js']);
    assert.match(other.decisions.join(), /^Round half up \(The user's decision; note \w+:1\.1\)$/);
  });

  it('name unsaved files in that Savepoint only', async () => {
    await answer(repo, TEXTS, { unsaved: ['cart.js'] });
    assert.match(repo.read('.savepoint/SAVEPOINT.md'), /Unknown or unverified: Unsaved edits.*cart\.js/);
    await answer(repo);
    assert.doesNotMatch(repo.read('.savepoint/SAVEPOINT.md'), /Unsaved edits/);
  });
});
