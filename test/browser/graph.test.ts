import assert from 'node:assert/strict';
import { eventually } from '../support/editor/eventually';
import { graphIn } from '../support/editor/graph';
import { openWorkbench } from '../support/editor/open';
import type { Workbench } from '../support/editor/workbench';
import { ownDemo, sharedDemo } from './fixtures';

const FLAT = 'Flat rate passes its tests';
const WEIGHT = 'No product has a weight';

describe('the graph of the demo', () => {
  let shop;
  let workbench: Workbench;
  let graph: ReturnType<typeof graphIn>;
  const tipOf = (branch) => shop.git('rev-parse', `refs/points/heads/${branch}`);
  const shows = (titles) => eventually(async () => assert.deepEqual(await graph.titles(), titles));
  const choose = (label, option) =>
    workbench.webview.getByRole('combobox', { name: label }).selectOption({ label: option });
  const button = (name) => workbench.webview.getByRole('button', { name });
  const press = async (key, title) => {
    await workbench.page.keyboard.press(key);
    await graph.selected(title).waitFor();
  };

  const selectedInView = (title) =>
    workbench.treeRows('Points').filter({ hasText: title }).and(workbench.page.locator('.selected'));

  async function open(demo = sharedDemo()) {
    shop = await demo;
    workbench = await openWorkbench(shop.root);
    graph = graphIn(workbench);
    await workbench.runCommand('Cairn: Show Graph');
    await graph.row(FLAT).waitFor();
  }

  async function openFromView({ fresh = false } = {}) {
    shop = await ownDemo();
    workbench = await openWorkbench(shop.root, { fresh });
    graph = graphIn(workbench);
    await workbench.showViews('Points');
    await workbench.foldWork();
    await workbench.press(workbench.view('Points'), 'Show Graph');
    await graph.row(FLAT).waitFor();
  }

  it('shows who did what, in lanes, with marks, labels, files and the commit', async () => {
    await open();
    const cells = async (title) => (await graph.row(title).getByRole('gridcell').allInnerTexts()).slice(1, 4);
    assert.deepEqual(await cells('Try a flat rate'), ['Claude Code', '2', 'Cairn demo']);
    assert.deepEqual(await cells('Try charging'), ['Codex', '1', 'Cairn demo']);
    assert.match(await graph.row('Apply discount').innerText(), new RegExp(shop.git('rev-parse', 'HEAD').slice(0, 8)));
    const labels = await graph.list.locator('.branch').allInnerTexts();
    assert.deepEqual(labels, ['master', 'shipping/flat-rate', 'shipping/by-weight', 'origin/master']);

    const marks = ['Ship orders', FLAT, 'Try charging', 'Apply discount'].map((title) =>
      graph.row(title).locator('.mark'),
    );
    const kinds = await Promise.all(marks.map((mark) => mark.getAttribute('data-mark')));
    assert.deepEqual(kinds, ['savepoint', 'stash', 'turn', 'commit']);
    const places = await Promise.all(marks.map((mark) => mark.getAttribute('transform')));
    assert.deepEqual(
      places.map((place) => places.toSorted().indexOf(place)),
      [0, 2, 3, 0],
    );
  });

  it('folds a run of turns, and hides the loose Points', async () => {
    await open();
    assert.equal(await graph.row('No, never round').count(), 0);
    await graph.list.getByText('3 turns').click();
    await graph.row('No, never round').waitFor();
    await graph.list.getByText('3 turns').click();
    await graph.row('No, never round').waitFor({ state: 'hidden' });
    await button('Show Every Turn').click();
    await graph.row('No, never round').waitFor();
    await button('Show Every Turn').click();

    assert.match(await graph.row('Can a discount').getAttribute('aria-label'), /Loose: no branch has it/);
    await button('Hide Loose Points').click();
    await graph.row('Can a discount').waitFor({ state: 'hidden' });
    await workbench.webview.getByText('17 of 19 Points').waitFor();
  });

  it('filters by branch, agent and kind', async () => {
    await open();
    await choose('Agent', 'Codex');
    await choose('Kind', 'Stash');
    await shows([WEIGHT, 'Discounts reviewed']);
    await choose('Branch', 'shipping/by-weight');
    await shows([WEIGHT]);
    await choose('Kind', 'Commit');
    await button('Clear Filters').click();
    await graph.row(FLAT).waitFor();
  });

  it('moves by keyboard along the rows and the lineage, and into the reader', async () => {
    await open();
    await graph.row('Flat rate chosen').click();
    await press('ArrowDown', 'Compare both');
    await press('ControlOrMeta+ArrowDown', 'Discounts reviewed');
    await press('ControlOrMeta+ArrowUp', 'Compare both');
    await press('ControlOrMeta+Shift+ArrowDown', WEIGHT);
    await press('End', 'Total a cart');
    await press('ArrowUp', 'Keep the total');
    await workbench.page.keyboard.press('ArrowRight');
    await graph.row('No, never round').waitFor();
    await press('ArrowDown', 'No, never round');
    await press('ArrowLeft', 'Keep the total');
    await workbench.page.keyboard.press('Enter');
    await graph.reader.locator(':focus').waitFor();
    await workbench.page.keyboard.press('Escape');
    await press('Home', 'Ship orders');
  });

  it('finds text inside conversations, and opens each match, even in a folded turn', async () => {
    await open();
    await graph.title('Ship orders').click();
    await workbench.page.keyboard.press('ControlOrMeta+f');
    await workbench.page.keyboard.type(' PENS ');
    await graph.selected('What could we do').waitFor();
    await workbench.webview.getByText('1 of 2').waitFor();
    await graph.reader.getByText('would then cost more').waitFor();
    await press('Enter', 'Add discount codes');
    await graph.reader.getByText('lose 34 cents each').waitFor();
    await workbench.screenshot('graph-find');
    await press('Shift+Enter', 'What could we do');
    await workbench.page.keyboard.type('nowhere');
    await workbench.webview.getByText('No results').waitFor();
    await press('Escape', 'What could we do');
  });

  it('follows the Points view, which follows it', async () => {
    await openFromView();
    await graph.row('Discounts reviewed').click();
    await selectedInView('Discounts reviewed').waitFor();
    await choose('Agent', 'Codex');
    await workbench.treeRow('Try a flat rate, free over $50', 'Points').click();
    await graph.selected('Try a flat rate').waitFor();
  });

  it('leaves the Points view on the branch that it is on, for a Point that another branch has too', async () => {
    await openFromView();
    const other = workbench.treeRow('shipping/flat-rate', 'Points');
    const isUnderMaster = async (title) => {
      const index = async (row) => Number(await row.getAttribute('data-index'));
      return (await index(selectedInView(title))) < (await index(other));
    };
    await workbench.treeRow('Try a flat rate, free over $50', 'Points').click();
    await graph.reader.getByRole('heading', { name: 'Try a flat rate' }).waitFor();
    assert.ok(await isUnderMaster('Try a flat rate'));
    await graph.title(FLAT).click();
    assert.ok(await isUnderMaster(FLAT));
    assert.equal(await other.getAttribute('aria-expanded'), 'false');

    await workbench.expand(other);
    await workbench.treeRows('Points').filter({ hasText: 'Try a flat rate' }).nth(1).click();
    await graph.selected('Try a flat rate').waitFor();
    await graph.title(FLAT).click();
    assert.ok(!(await isUnderMaster(FLAT)));
  });

  it("offers the Points view's commands on a Point and on a label", async () => {
    await open(ownDemo());
    await workbench.contextMenu(graph.title(WEIGHT), 'Copy Point ID');
    await eventually(async () => assert.equal(await workbench.clipboard(), tipOf('shipping/by-weight')));
    await workbench.contextMenu(graph.title('Review the discount'), 'New Branch from Point…');
    await workbench.answer('New Branch', 'draft');
    const label = graph.row('Review the discount').locator('.branch');
    await workbench.contextMenu(label, 'Delete Branch…');
    await workbench.press(workbench.dialog('Delete the Point branch draft'), 'Delete');
    await label.waitFor({ state: 'hidden' });
  });

  it('continues from two Points, and compares their files', async () => {
    await openFromView({ fresh: true });
    await graph.title(FLAT).click();
    await graph.title(WEIGHT).click({ modifiers: ['ControlOrMeta'] });
    await workbench.screenshot('graph-two-points');
    await button('Continue from Both').click();
    await workbench.pick('No Branch');
    await workbench.notification('Briefing copied').waitFor();
    const briefing = await workbench.clipboard();
    assert.match(briefing, /Direction `shipping\/by-weight`[^#]*No item has a weight/);
    assert.match(briefing, /Direction `shipping\/flat-rate`[^#]*exactly \$50 still pays/);
    await workbench.runCommand('Notifications: Clear All Notifications');

    // Until a diff has loaded, the editor does not tell the extension that it has hidden the graph.
    const release = await workbench.holdDiffs();
    await workbench.contextMenu(graph.title(FLAT), 'Compare Files of Points…');
    const [from, to] = ['shipping/by-weight', 'shipping/flat-rate'].map((branch) => tipOf(branch).slice(0, 8));
    await workbench.activeTab(new RegExp(`weights.js \\(Point ${from} ↔ Point ${to}`)).waitFor();
    await workbench.contextMenu(selectedInView(WEIGHT), 'Show Graph');
    await graph.selected(WEIGHT).waitFor();
    await release();
    await graph.selected(FLAT).waitFor({ state: 'hidden' });
  });

  it('comes back to the row that was chosen last, and not to one that it was asked to show before', async () => {
    await openFromView();
    await workbench.contextMenu(workbench.treeRow(WEIGHT, 'Points'), 'Show Graph');
    await graph.selected(WEIGHT).waitFor();
    await graph.title(FLAT).click();
    await workbench.openFile('README.md');
    await workbench.runCommand('Cairn: Show Graph');
    await graph.selected(FLAT).waitFor();
  });

  it('gives titles room before labels, and keeps the filters whole, when it is narrow', async () => {
    await open(ownDemo());
    for (const name of ['experiments/a-very-long-name-for-a-direction', 'experiments/and-another-one-like-it'])
      shop.git('update-ref', `refs/points/heads/${name}`, tipOf('shipping/flat-rate'));
    await graph.row(FLAT).locator('.branch').nth(2).waitFor();
    const widthOf = async (part) => (await part.boundingBox()).width;
    const filters = async () => Promise.all((await workbench.webview.getByRole('combobox').all()).map(widthOf));
    const whole = await filters();
    await graph.title(FLAT).click();
    await graph.reader.getByRole('heading', { name: FLAT }).waitFor();
    await workbench.screenshot('graph-long-labels');
    await workbench.resize({ width: 660 });
    await eventually(async () => assert.ok((await widthOf(graph.list)) < 340));
    await workbench.screenshot('graph-narrowest');
    assert.deepEqual(await filters(), whole);
    assert.ok((await widthOf(graph.title(FLAT))) > (await widthOf(graph.list)) * 0.4);
  });

  it('puts the reader beside the graph, or below when narrow, and resizes it', async () => {
    await open();
    await graph.title(FLAT).click();
    const sash = workbench.webview.getByRole('separator', { name: 'Size of the graph' });
    const [before, handle] = [await graph.reader.boundingBox(), await sash.boundingBox()];
    await workbench.page.mouse.move(handle.x, handle.y + 100);
    await workbench.page.mouse.down();
    await workbench.page.mouse.move(handle.x + 40, handle.y + 100, { steps: 3 });
    await workbench.page.mouse.up();
    await eventually(async () => assert.equal(Math.round(before.width - (await graph.reader.boundingBox()).width), 40));

    await graph.title('Try a flat rate').click();
    for (const theme of ['dark', 'high-contrast', 'light'] as const) {
      await workbench.setTheme(theme);
      await workbench.webview.locator(`body.vscode-${theme}`).waitFor();
      for (const [name, size, way] of [
        ['narrow', { width: 860 }, 'horizontal'],
        ['wide', {}, 'vertical'],
      ] as const) {
        await workbench.resize(size);
        await sash.and(workbench.webview.locator(`[aria-orientation=${way}]`)).waitFor();
        await workbench.screenshot(`graph-${theme}-${name}`);
      }
    }
  });
});
