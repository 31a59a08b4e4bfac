import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { appendPoint } from '../../core/points/store';
import { cairnJson } from '../support/cli';
import { eventually } from '../support/editor/eventually';
import { openWorkbench } from '../support/editor/open';
import type { Workbench } from '../support/editor/workbench';
import { ClaudeTranscript } from '../support/transcripts/claude';
import { ownDemo } from './fixtures';

describe('the Points view on the demo', () => {
  let shop;
  let workbench: Workbench;
  const row = (label) => workbench.treeRow(label, 'Points');
  const tipOf = (branch) => shop.git('rev-parse', `refs/points/heads/${branch}`);
  const listsBranch = (name) =>
    workbench
      .view('Points')
      .getByRole('treeitem', { name: `${name}, at ${tipOf(name).slice(0, 8)}` })
      .waitFor();

  async function open(options = {}) {
    shop = await ownDemo();
    workbench = await openWorkbench(shop.root, options);
    await workbench.showViews('Points');
    await workbench.foldWork();
  }

  it('shows branches, agents and commits, and saves a Session each time that it grows', async () => {
    await open();
    const chat = new ClaudeTranscript(workbench.env.HOME, shop.root).turn('Add shipping to the total', 'Added.');
    await workbench.runCommand('Cairn: Refresh Views');
    await row('master').filter({ hasText: '0↓ 11↑' }).waitFor();
    await row('origin/master').filter({ hasText: '11 behind' }).waitFor();
    const commit = shop.git('rev-parse', 'HEAD').slice(0, 8);
    await row('Apply discount codes at checkout')
      .filter({ hasText: `Claude Code · Commit ${commit} ·` })
      .waitFor();
    const badged = row('Apply discount codes at checkout').locator('[class*="monaco-decoration-itemBadge"]');
    await eventually(async () =>
      assert.equal(await badged.evaluate((label) => getComputedStyle(label, '::after').content), '"CC"'),
    );
    const unsaved = workbench.treeRows('Points').filter({ hasText: '2 new events' });
    await unsaved.waitFor();
    await workbench.screenshot('points-view');
    await workbench.press(unsaved, 'Save Session');
    await row('master').filter({ hasText: '0↓ 12↑' }).waitFor();
    await row('Unsaved Sessions').waitFor({ state: 'hidden' });
    await row('Add shipping to the total').and(workbench.page.locator('.selected')).waitFor();
    chat.turn('Show it on the receipt', 'Shown.');
    await unsaved.waitFor();
    await row('Unsaved Sessions')
      .filter({ hasText: /Sessions\s*1$/ })
      .waitFor();
  });

  it('opens a Point, finds an event, and forgets it', async () => {
    await open();
    await row(/^What could we do without/).click();
    await workbench.webview.getByText('ten pens would then cost more').waitFor();
    await workbench.screenshot('point-document');
    assert.equal(await workbench.view('Points').locator('.monaco-list:focus').count(), 1);

    await workbench.runCommand('Cairn: Search Points…');
    await workbench.quickInput.locator('input[type=text]').fill('ten pens');
    await workbench.quickPickRow(/ten pens/).waitFor();
    await workbench.screenshot('point-search');
    await workbench.quickInput.locator('input[type=text]').pressSequentially(' each');
    await workbench.page.keyboard.press('Enter');
    await workbench.quickPickRow('No title or event has this text').waitFor();
    await workbench.quickInput.locator('input[type=text]').fill('ten pens');
    await workbench.press(workbench.quickPickRow(/ten pens/), 'Forget This Event');
    await workbench.dialog('Forget this event').waitFor();
    await workbench.screenshot('point-forget');
    await workbench.press(workbench.dialog('Forget this event'), 'Forget');
    await workbench.notification('Forgotten').waitFor();
    assert.deepEqual(cairnJson(shop, ['search', 'ten pens']), []);
    await workbench.page.locator('.tab').filter({ hasText: 'Point ' }).waitFor({ state: 'hidden' });
    await listsBranch('master');
  });

  it('closes a Savepoint that is forgotten, here or in a terminal, and explains its row', async () => {
    await open();
    const tab = workbench.page.locator('.tab').filter({ hasText: 'SAVEPOINT.md' });
    async function openSavepoint(title) {
      const events = [{ id: title, role: 'system', type: 'handoff', text: `Goal: ${title}` } as const];
      const files = { 'savepoint/SAVEPOINT.md': `# ${title}\n` };
      const { id } = await appendPoint(await shop.open(), { kind: 'savepoint', title, git: {}, events, files });
      await row(title).click();
      await tab.waitFor();
      return id;
    }
    await openSavepoint('Buy the rival');
    await workbench.contextMenu(row('Buy the rival'), 'Forget Point…');
    await workbench.press(workbench.dialog('Forget this Point'), 'Forget');
    await tab.waitFor({ state: 'hidden' });
    await row('[forgotten]').click();
    await workbench.notification('This Savepoint was forgotten').waitFor();
    assert.equal(await tab.count(), 0);
    await workbench.screenshot('point-forgotten');

    cairnJson(shop, ['forget', `${await openSavepoint('Sell the shop')}:1`, '--yes']);
    await tab.waitFor({ state: 'hidden' });
  });

  it('branches, renames, deletes, and continues from two Points', async () => {
    await open();
    await workbench.contextMenu(row('Flat rate passes its tests'), 'New Branch from Point…');
    await workbench.answer('New Branch', 'two words');
    await workbench.quickInputStep('cannot be the name of a branch');
    await workbench.answer('New Branch', 'draft');
    await workbench.contextMenu(row('draft'), 'Rename Branch…');
    await workbench.answer('Rename draft', 'kept');
    await row('kept').waitFor();
    assert.equal(tipOf('kept'), tipOf('shipping/flat-rate'));
    await workbench.contextMenu(row('kept'), 'Delete Branch…');
    await workbench.press(workbench.dialog('Delete the Point branch kept'), 'Delete');
    await row('kept').waitFor({ state: 'hidden' });

    await row('Flat rate passes its tests').click();
    await row('No product has a weight').click({ modifiers: ['ControlOrMeta'] });
    await workbench.contextMenu(row('Flat rate passes its tests'), 'Continue from Points…');
    await workbench.pick('New Branch…');
    await workbench.answer('Name the Point branch', 'hybrid');
    await workbench.notification('Briefing copied').waitFor();
    const briefing = await workbench.clipboard();
    assert.ok(briefing.includes('No item has a weight') && briefing.includes('exactly $50 still pays'));
    const next = new ClaudeTranscript(workbench.env.HOME, shop.root).turn('Mix the two', 'Mixed.');
    const { branch, parents } = cairnJson(shop, ['stash', '--session-file', next.path]);
    assert.equal(branch, 'hybrid');
    assert.deepEqual(parents.toSorted(), [tipOf('shipping/flat-rate'), tipOf('shipping/by-weight')].toSorted());
    await listsBranch('hybrid');
  });

  it('pushes after a preview', async () => {
    await open();
    await workbench.press(row('master'), 'Push Branch');
    await workbench.quickPickRow('Try charging for shipping by weight').waitFor();
    await workbench.screenshot('point-push');
    await workbench.pick('Push 11 Points');
    await eventually(() => assert.match(shop.git('ls-remote', 'origin'), new RegExp(tipOf('master'))));
    await row('master').filter({ hasNotText: '↑' }).waitFor();
  });

  it('asks for credentials in the editor, and cancels a fetch that hangs', async () => {
    // It is the Git extension that asks, and it starts only with its window.
    await open({ settings: { 'git.enabled': true }, fresh: true });
    let held;
    const server = createServer((request, response) => {
      if (request.headers.authorization) held = request;
      else response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="demo"' }).end();
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    try {
      shop.git('remote', 'set-url', 'origin', `http://127.0.0.1:${(server.address() as AddressInfo).port}/shop.git`);
      await workbench.runCommand('Cairn: Fetch Points');
      await workbench.answer('Username', 'demo');
      await workbench.answer('Password', 'typed');
      await eventually(() => assert.equal(held?.headers.authorization, `Basic ${btoa('demo:typed')}`));
      await workbench.press(workbench.notification('Fetching Points from origin'), 'Cancel');
      await workbench.notification('Fetching Points from origin').waitFor({ state: 'hidden' });
      await workbench.runCommand('Cairn: Show Log');
      await workbench.page
        .locator('.panel')
        .getByText(/fetchPoints.*cancelled/)
        .waitFor();
    } finally {
      server.closeAllConnections();
      server.close();
    }
  });
});
