import assert from 'node:assert/strict';
import { join } from 'node:path';
import { publishedProject } from '../support/carried';
import { cairn, cairnJson } from '../support/cli';
import { eventually } from '../support/editor/eventually';
import { openWorkbench } from '../support/editor/open';
import type { Workbench } from '../support/editor/workbench';
import { tempFolder } from '../support/environment';
import { HookedClaude, HookedCopilot } from '../support/hooked';
import { TestRepo } from '../support/repo';
import { copyOf } from './fixtures';

const LINES = ['// Cart', 'price();', '', 'tax();', '', 'ship();', '', 'total();'];

/** The cart with a line added below each of the named ones. */
function cart(...additions: Record<string, string>[]) {
  const added = Object.assign({}, ...additions);
  return LINES.map((line) => (added[line] ? `${line}\n${added[line]}\n` : `${line}\n`)).join('');
}

const DISCOUNT = { 'price();': 'applyDiscount(code);' };
const BY_HAND = { '// Cart': '// Amounts are in cents.' };
const LOGGING = { 'tax();': 'console.log(cart);' };
const ROUNDING = { 'total();': 'roundHalfEven(total);' };

const WITHOUT_LOGGING = { 'cart.js': cart(DISCOUNT, BY_HAND, ROUNDING), 'debug.js': null };

function threeTurns() {
  const { ours, remote } = publishedProject({ 'cart.js': cart() });
  const claude = new HookedClaude(ours);
  claude.turn('Apply discount codes', { 'cart.js': cart(DISCOUNT) }, 'Codes never expire.');
  ours.write({ 'cart.js': cart(DISCOUNT, BY_HAND) });
  new HookedCopilot(ours).turn('Log the cart', {
    'cart.js': cart(DISCOUNT, BY_HAND, LOGGING),
    'debug.js': 'dump();\n',
  });
  const last = claude.turn('Round the total', {
    'cart.js': cart(DISCOUNT, BY_HAND, LOGGING, ROUNDING),
    'round.js': 'export function roundHalfEven() {}\n',
  });
  return { ours, remote, claude, last };
}

describe('three turns by two agents, from the editor to another clone', () => {
  let project: ReturnType<typeof threeTurns>, ours: TestRepo;
  let workbench: Workbench;
  const row = (label) => workbench.treeRow(label, 'Points');
  const graphRow = (title) => workbench.webview.getByRole('row').filter({ hasText: title }).first();
  const reader = () => workbench.webview.locator('.reader');
  const code = () => workbench.page.locator('.editor-instance .monaco-editor[data-uri$="cart.js"]').first();
  const line = (text) => code().locator('.view-line').getByText(text).first();

  async function open(files = {}) {
    ours = copyOf(project.ours);
    ours.write(files);
    workbench = await openWorkbench(ours.root);
  }

  before(() => void (project = threeTurns()));

  it('refuses a revert that conflicts, and names the file', async () => {
    await open({ 'debug.js': 'dump(all);\n' });
    await workbench.showViews('Points');
    await workbench.contextMenu(row('Log the cart'), 'Revert Turn…');
    const refusal = workbench.dialog('debug.js: the turn added it, and it was edited since');
    await refusal.waitFor();
    await workbench.screenshot('turn-conflict');
    await workbench.page.keyboard.press('Escape');
    assert.equal(ours.read('cart.js'), cart(DISCOUNT, BY_HAND, LOGGING, ROUNDING));
  });

  it('reverts the middle turn from the tree, and keeps the later edits', async () => {
    await open();
    await workbench.showViews('Points');
    await workbench.contextMenu(row('Log the cart'), 'Revert Turn…');
    await workbench.pick('cart.js');
    await workbench.activeTab('Working Tree ↔ Reverted').waitFor();
    await workbench.page.locator('.monaco-diff-editor .line-delete').first().waitFor({ state: 'attached' });
    await workbench.screenshot('turn-revert');
    await workbench.pick(/^Revert$/);
    await workbench.notification('Reverted "Log the cart": 1 file merged, 1 deleted').waitFor();
    assert.deepEqual([ours.read('cart.js'), ours.exists('debug.js')], [cart(DISCOUNT, BY_HAND, ROUNDING), false]);

    await row('Log the cart').filter({ hasText: 'undone' }).waitFor();
    await workbench.runCommand('View: Close All Editors');
    await workbench.runCommand('Cairn: Show Graph');
    await graphRow('Log the cart').getByText('undone', { exact: true }).click();
    await reader().getByText('Its changes were reverted, and are gone from').waitFor();
    assert.equal(await workbench.webview.locator('.undone').count(), 1);
    assert.equal(await workbench.treeRows('Points').filter({ hasText: 'undone' }).count(), 1);
    await workbench.screenshot('turn-undone');
  });

  it("explains an agent's line in unsaved text, and credits no agent with a person's", async () => {
    await open();
    await workbench.openFile('cart.js');
    await line('Cart').click();
    await workbench.page.keyboard.press('Home');
    await workbench.page.keyboard.insertText('// Unsaved\n');
    await workbench.contextMenu(line('Amounts'), 'Why Is This Line Here?');
    await workbench.notification('No agent is known to have written line 3 of cart.js').waitFor();
    await workbench.contextMenu(
      code().locator('.line-numbers').getByText('5', { exact: true }),
      'Why Is This Line Here?',
    );
    await workbench.statusBarItem('Claude Code wrote line 5 of cart.js').waitFor();
    await reader().getByText('Codes never expire.').waitFor();
    await workbench.screenshot('turn-why');
  });

  it('adds a note from the reader and by choosing a message, and shows each beside what it corrects', async () => {
    await open();
    await workbench.runCommand('Cairn: Show Graph');
    await graphRow('Apply discount codes').click();
    await workbench.contextMenu(reader().getByText('Codes never expire.'), 'Add Note…');
    await workbench.pick('Correction');
    await workbench.answer('Add Note to', 'Wrong: codes expire after 30 days.');
    await reader().getByRole('note').getByText('codes expire after 30 days').waitFor();
    await workbench.screenshot('turn-note');

    await workbench.runCommand('Cairn: Add Note…');
    await workbench.pick('Correction');
    await workbench.pick('Round the total');
    await workbench.quickInputStep('Choose what to correct');
    await workbench.pick('Done.');
    await workbench.answer('Add Note to', 'Superseded: round.js is still empty.');
    await reader().getByRole('note').getByText('round.js is still empty').waitFor();
    assert.match(
      cairn(ours, ['resume', project.last, '--peek']).stdout,
      /after 30 days.*still empty.*Corrected by the note.*never expire/s,
    );
  });

  it('ties a note to a selection, lists and replaces it, and briefs on its file', async () => {
    await open();
    const note = (text) => workbench.treeRow(text, 'Points').filter({ hasText: 'yours' });
    await workbench.openFile('cart.js');
    await line('applyDiscount').dblclick();
    await workbench.contextMenu(line('applyDiscount'), 'Add Note…');
    await workbench.pick('Decision');
    await workbench.quickInputStep('What was chosen');
    await workbench.page.keyboard.insertText('before <b>tax</b>');
    await workbench.screenshot('note-selection');
    await workbench.answer('Add Note on cart.js');
    await workbench.showViews('Points');
    await workbench.expand(row('Notes'));
    await workbench.contextMenu(note('`applyDiscount`: before <b>tax</b>'), 'Replace Note…');
    await workbench.answer('Replace Note', 'Discounts come after <b>tax</b>.');
    await note(/come after/)
      .filter({ hasText: 'Decision · yours · cart.js' })
      .waitFor();
    await note(/before/).waitFor({ state: 'hidden' });

    await workbench.press(row('Notes'), 'Add Note…');
    await workbench.pick('Rule');
    await workbench.answer('What to do, or never to do', 'Never log a cart.');
    await note('Never log a cart.').filter({ hasText: 'Rule' }).waitFor();

    await workbench.contextMenu(workbench.activeTab('cart.js'), 'Brief on This File');
    await workbench.activeTab('Briefing on cart.js').waitFor();
    await workbench.editor
      .getByText(/Discounts\scome\safter/)
      .first()
      .waitFor();
    assert.match(await workbench.editor.locator('.view-lines').innerText(), /Briefing\son\s`\.\/cart\.js`/);
    await workbench.screenshot('note-briefing');

    await workbench.runCommand('View: Close All Editors');
    await note(/come after/).click();
    await reader().getByRole('article', { name: 'Decision, event 1' }).getByText('after <b>tax</b>').waitFor();
    await workbench.screenshot('note-reader');

    await workbench.showContainer('Explorer');
    await workbench.contextMenu(workbench.treeRow('round.js'), 'Brief on This File');
    await workbench.activeTab('Briefing on round.js').waitFor();
    await workbench.editor
      .getByText(/Round\sthe\stotal/)
      .first()
      .waitFor();
  });

  it('rewinds from the graph to a new branch, and takes the files back on Undo', async () => {
    await open(WITHOUT_LOGGING);
    await workbench.runCommand('Cairn: Show Graph');
    await workbench.contextMenu(graphRow('Round the total'), 'Rewind to Here…');
    await workbench.answer('Rewind to Here', 'with-logging');
    await workbench.quickPickRow('The next Session continues on with-logging').waitFor();
    await workbench.screenshot('turn-rewind');
    await workbench.pick(/^Rewind$/);
    const result = workbench.notification('Rewound to "Round the total"');
    await result.getByRole('button', { name: 'Resume in…' }).waitFor();
    assert.equal(ours.read('cart.js'), cart(DISCOUNT, BY_HAND, LOGGING, ROUNDING));
    assert.equal(ours.git('rev-parse', 'refs/points/heads/with-logging'), project.last);
    await workbench.press(result, 'Undo');
    await workbench.pick(/^Undo$/);
    await workbench.notification('Undone').waitFor();
    assert.equal(ours.read('cart.js'), cart(DISCOUNT, BY_HAND, ROUNDING));
  });

  it('marks what a rewind takes away while the graph is open, until it is undone', async () => {
    await open();
    await workbench.showViews('Points');
    await workbench.runCommand('Cairn: Show Graph');
    const notice = reader().getByText('Its changes were taken back by a rewind');
    const marks = (count) =>
      eventually(async () => {
        assert.equal(await workbench.webview.locator('.undone').count(), count);
        assert.equal(await workbench.treeRows('Points').filter({ hasText: 'undone' }).count(), count);
      });
    await workbench.contextMenu(graphRow('Apply discount codes'), 'Rewind to Here…');
    await workbench.answer('Rewind to Here', 'again');
    await workbench.pick(/^Rewind$/);
    await marks(2);
    await graphRow('Round the total').click();
    await notice.waitFor();
    await workbench.screenshot('turn-rewound');
    await workbench.runCommand('Cairn: Undo Last Restore…');
    await workbench.pick(/^Undo$/);
    await marks(0);
    await notice.waitFor({ state: 'hidden' });
  });

  it('pushes with files unless one holds secrets, then resumes them in a worktree of another clone', async () => {
    const { ours, remote, claude, last } = threeTurns();
    ours.write(WITHOUT_LOGGING);
    const [{ address }] = cairnJson(ours, ['search', 'Done.']).filter(({ point }) => point === last);
    cairnJson(ours, ['note', address, 'Superseded: round.js is still empty.']);
    workbench = await openWorkbench(ours.root);
    const save = () => {
      assert.equal(cairn(ours, ['run', '--', process.execPath, '--check', 'cart.js']).code, 0);
      cairnJson(ours, [
        ...['save', '--session', claude.id, '--assert-no-active-commands', '--force', '--goal', 'Finish the cart'],
        ...['--current-state', 'Discounts and rounding work', '--next-action', 'Test round.js'],
      ]);
    };
    const push = () => workbench.runCommand('Cairn: Push Branch with Files…');
    ours.write({ '.env': 'MODE=test\n' });
    save();
    await push();
    await workbench.quickPickRow('.env').waitFor();
    await workbench.screenshot('turn-push-secret');
    assert.equal(await workbench.quickPickRow(/^Push/).count(), 0);
    await workbench.page.keyboard.press('Escape');

    ours.write({ '.env': null });
    ours.git('commit', '--quiet', '--allow-empty', '-m', 'Prepare the cart');
    save();
    await push();
    await workbench.quickPickRow('Prepare the cart').waitFor();
    await workbench.pick('cart.js');
    await workbench.activeTab('Committed ↔ To Push').waitFor();
    await workbench.screenshot('turn-push');
    assert.equal(remote.git('for-each-ref', 'refs/points', 'refs/point-files'), '');
    await workbench.pick(/^Push \d+ Points, 2 files, 1 commit$/);
    await eventually(() => assert.notEqual(remote.git('for-each-ref', 'refs/point-files'), ''));

    const theirs = remote.clone();
    const side = new TestRepo(join(tempFolder(), 'cart'));
    workbench = await openWorkbench(theirs.root);
    await workbench.runCommand('Cairn: Fetch Points');
    await workbench.press(workbench.notification('The files of 1 Point came too'), 'Resume in New Worktree…');
    await workbench.pick('master');
    await workbench.quickInputStep("Where should the next Session's work go?");
    await workbench.pick('master');
    await workbench.answer('Name a new or empty folder', theirs.root);
    await workbench.quickInputStep('is not empty');
    await workbench.answer('Resume in New Worktree', side.root);
    await workbench
      .notification('Made the worktree cart')
      .getByRole('button', { name: 'Open in New Window' })
      .waitFor();
    await workbench.screenshot('turn-worktree');
    assert.deepEqual([side.read('cart.js'), theirs.git('status', '--short')], [ours.read('cart.js'), '']);

    workbench = await openWorkbench(side.root);
    await workbench.statusBarItem('Savepoint ready').click();
    await workbench.quickInputStep('Goal: Finish the cart');
    await workbench.screenshot('turn-load');
    await workbench.page.keyboard.press('Escape');
    await workbench.openFile('cart.js');
    await workbench.contextMenu(line('roundHalfEven'), 'Why Is This Line Here?');
    await reader().getByRole('note').getByText('round.js is still empty').waitFor();
  });
});
