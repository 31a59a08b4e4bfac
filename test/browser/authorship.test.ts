import assert from 'node:assert/strict';
import { cairn } from '../support/cli';
import { eventually } from '../support/editor/eventually';
import { openWorkbench } from '../support/editor/open';
import type { Workbench } from '../support/editor/workbench';
import { HookedClaude } from '../support/hooked';
import { tempRepo, type TestRepo } from '../support/repo';
import { copyOf } from './fixtures';

const START = '// Cart\nprice();\n\ntax();\n\nship();\n\ntotal();\n';
const DISCOUNTED = START.replace('price();\n', 'price();\napplyDiscount(code);\nrecordCoupon(code);\n');
const BY_HAND = DISCOUNTED.replace('// Cart\n', '// Cart\n// Amounts are in cents.\n');
const LOGGED = BY_HAND.replace('ship();\n', 'ship();\nconsole.log(cart);\n');

const OUTCOME = 'See [this](command:cairn.showLog), **now**, <b>or</b> https://example.com $(bug)';
const CHECK = 'test ! -e debug.js';

describe('who wrote what, in the editor', () => {
  let original: TestRepo, shop: TestRepo, workbench: Workbench;
  const line = (text: string) => workbench.editor.locator('.view-line').filter({ hasText: text });
  const row = (label: string | RegExp) => workbench.treeRow(label, 'Review');
  const hover = () => workbench.page.locator('.monaco-hover').filter({ hasText: 'Outcome', visible: true });

  /** The numbers of the lines that have a mark in the gutter. */
  const marked = (expected: number[]) =>
    eventually(async () => {
      const first = await line('Cart').first().boundingBox();
      // In one step, since a mark that goes meanwhile would be waited for.
      const tops = await workbench.editor
        .locator('.glyph-margin-widgets [class*=TextEditorDecorationType]')
        .evaluateAll((marks) => marks.map((mark) => mark.getBoundingClientRect().y));
      const numbers = tops.map((y) => Math.round((y - first.y) / first.height) + 1);
      assert.deepEqual(
        numbers.sort((a, b) => a - b),
        expected,
      );
    });

  async function pointAtPrompt() {
    await line('applyDiscount').getByText('applyDiscount').click();
    const prompt = line('applyDiscount').locator('[class*=TextEditorDecorationType]');
    await prompt.last().hover();
    await hover().waitFor();
  }

  before(() => {
    original = shop = tempRepo({ 'cart.js': START });
    shop.git('checkout', '--quiet', '-b', 'discounts');
    const claude = new HookedClaude(shop);
    claude.prompt('Apply discount codes');
    const usage = { input_tokens: 1200, output_tokens: 340, cache_read_input_tokens: 56_000 };
    const content = [{ type: 'text', text: 'I will start with the cart.' }];
    claude.transcript.record({
      type: 'assistant',
      message: { id: 'msg_1', role: 'assistant', model: 'large-2', usage, content },
    });
    claude.edit({ 'cart.js': DISCOUNTED });
    claude.stop(OUTCOME);
    shop.write({ 'cart.js': BY_HAND });
    claude.turn('Log the cart', { 'cart.js': LOGGED, 'debug.js': 'dump();\n' });
    assert.equal(
      cairn(shop, ['note', '--kind', 'decision', '--path', 'cart.js', 'Discounts come before tax.']).stderr,
      '',
    );
    assert.equal(cairn(shop, ['run', '--', ...CHECK.split(' ')]).code, 1);
  });

  beforeEach(async () => {
    shop = copyOf(original);
    workbench = await openWorkbench(shop.root);
  });

  it("marks agents' lines through edits and new turns, and keeps what was said as text", async () => {
    await workbench.openFile('cart.js');
    await workbench.runCommand('Cairn: Toggle Agent Blame');
    await marked([4, 5, 10]);
    new HookedClaude(shop).turn('Round the total', { 'cart.js': `${LOGGED}roundHalfEven(total);\n` });
    await marked([4, 5, 10, 13]);
    await line('Amounts').click();
    await workbench.page.keyboard.press('End');
    await workbench.page.keyboard.insertText('\n// Unsaved');
    await marked([5, 6, 11, 14]);

    await pointAtPrompt();
    const said = await hover().innerText();
    for (const text of ['Claude Code · large-2', 'Apply discount codes', OUTCOME, 'Discounts come before tax.'])
      assert.ok(said.includes(text), said);
    assert.deepEqual(await hover().locator('a').allInnerTexts(), ['Open the Conversation']);
    await workbench.screenshot('blame-hover');
    await hover().getByText('Open the Conversation').click();
    await workbench.webview.locator('.reader').getByText('Apply discount codes').first().waitFor();
    await workbench.showViews('Points');
    await workbench.screenshot('blame-reader');

    await workbench.reset();
    await workbench.openFile('cart.js');
    await marked([5, 6, 11, 14]);
    await workbench.runCommand('Cairn: Toggle Agent Blame');
    await marked([]);
  });

  it("lists a file's turns, and opens the diff of one", async () => {
    await workbench.contextMenu(workbench.treeRow('debug.js'), 'Show Turns of This File…');
    await workbench.quickPickRow('Log the cart').waitFor();
    assert.equal(await workbench.quickInput.locator('.monaco-list-row').count(), 1);
    await workbench.pick('Log the cart');
    await workbench.activeTab('debug.js (Point').waitFor();
    await line('dump').waitFor();
  });

  it('reviews the branch by its requests, and copies that as Markdown', async () => {
    await workbench.showViews();
    await workbench.runCommand('Cairn: Review Branch');
    await row(/^Agents wrote 4 of 5/).waitFor();
    await row('Discounts come before tax.').waitFor();
    await workbench.treeRows('Review').filter({ hasText: 'failed with exit code 1' }).waitFor();
    await row('cart.js').click();
    await workbench.activeTab('cart.js (Review)').waitFor();
    await workbench.editor.locator('.selected-text').first().waitFor();
    await workbench.screenshot('review');
    await workbench.press(workbench.view('Review'), 'Copy Review as Markdown');
    await eventually(async () =>
      assert.match(await workbench.clipboard(), /Request 1: 2 lines.*Apply discount codes/s),
    );
    await workbench.press(workbench.view('Review'), 'Close Review');
    await workbench.view('Review').waitFor({ state: 'hidden' });
  });

  it("narrows a revert to some of the turn's files from its preview", async () => {
    await workbench.runCommand('Cairn: Revert Turn…');
    await workbench.pick('Log the cart');
    await workbench.pick('Choose Files…');
    await workbench.quickInputStep('Choose the files to revert');
    await workbench.pick('debug.js');
    await workbench.press(workbench.quickInput, 'OK');
    await workbench.pick(/^Revert$/);
    await workbench.notification('Reverted part of "Log the cart"').waitFor();
    assert.deepEqual([shop.read('cart.js'), shop.exists('debug.js')], [LOGGED, false]);
  });

  it('finds the turn that broke the last check, and reverts one file of it with conflict markers', async () => {
    shop.write({ 'cart.js': shop.read('cart.js').replace('console.log(cart)', 'console.log(cart, user)') });
    await workbench.runCommand('Cairn: Find the Turn That Broke This…');
    await workbench.answer('Type a command that fails');
    const found = workbench.dialog('"Log the cart" broke it');
    await found.waitFor();
    await workbench.screenshot('bisect');
    await workbench.press(found, 'Revert Turn…');
    await workbench.press(workbench.dialog('conflicts in 1 file'), 'Choose Files…');
    await workbench.pick('cart.js');
    await workbench.press(workbench.quickInput, 'OK');
    await workbench.press(workbench.dialog('conflicts in 1 file'), 'Revert with Conflict Markers…');
    await workbench.quickPickRow('cart.js').filter({ hasText: 'with conflict markers' }).waitFor();
    await workbench.pick(/^Revert$/);
    await workbench.activeTab(/^cart\.js/).waitFor();
    await line('<<<<<<<').waitFor();
    assert.ok(shop.exists('debug.js'));
    await workbench.screenshot('revert-markers');
  });
});
