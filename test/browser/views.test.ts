import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { appendPoint } from '../../core/points/store';
import { cairn, cairnJson } from '../support/cli';
import { eventually } from '../support/editor/eventually';
import { graphIn } from '../support/editor/graph';
import { openWorkbench } from '../support/editor/open';
import { tempFolder } from '../support/environment';
import { tempRepo, TestRepo } from '../support/repo';
import { ownDemo } from './fixtures';

function saveByCli(repo, goal) {
  const { code, stderr } = cairn(repo, ['save', '--goal', goal, '--current-state', 'Begun', '--next-action', 'Go on']);
  assert.equal(code, 2, stderr);
}

describe('the Cairn views', () => {
  it('follow the CLI from a folder below the root of a linked worktree, page, and then stay idle', async () => {
    const main = tempRepo(
      { 'app/main.js': 'one\n', '.gitignore': '*.log\n' },
      { config: { 'cairn.milestoneMode': 'remind' } },
    );
    const repo = new TestRepo(path.join(tempFolder(), 'linked'));
    main.git('worktree', 'add', '--quiet', repo.root);
    const workbench = await openWorkbench(repo.path('app'));
    await workbench.showViews('Points', 'Checkpoints', 'Milestones', 'Agents');
    await workbench.view('Points').getByText('No Points yet').waitFor();
    await workbench.view('Points').getByText('Take the tour').click();
    await workbench.page.getByText('Once an agent is connected').waitFor();
    await workbench.screenshot('welcome');

    const goal = '$(bug) [run](command:workbench.action.quit) **bold**';
    saveByCli(repo, goal);
    await workbench.treeRow(goal, 'Points').waitFor();
    await workbench.treeRows('Checkpoints').filter({ hasText: goal }).waitFor();
    await workbench.statusBarItem('Savepoint blocked').waitFor();

    await workbench.showContainer('Explorer');
    const opened = await main.open();
    for (let n = 1; n <= 50; n++)
      await appendPoint(opened, { kind: 'stash', title: `Point ${n}`, git: {}, events: [] });
    await workbench.showContainer('Cairn');
    await workbench.treeRow('Point 50', 'Points').click();
    await workbench.page.keyboard.press('End');
    await workbench.treeRow('Show More…', 'Points').click();
    await workbench.treeRow(goal, 'Points').waitFor();

    for (const view of ['Points', 'Checkpoints', 'Milestones', 'Agents'])
      await workbench.treeRows(view).first().waitFor();
    const trace = path.join(tempFolder(), 'git-trace');
    const settings = path.join(workbench.env.HOME, '.gitconfig');
    repo.git('config', '--file', settings, 'trace2.normalTarget', trace);
    try {
      repo.write({ 'outside.txt': 'Above the open folder.\n' });
      await workbench.statusBarItem('Savepoint drifted').waitFor();
      // Idle is the one state that takes time to see: no Git for longer than any of Cairn's delays.
      await eventually(async () => {
        const before = readFileSync(trace, 'utf8');
        await delay(3_000);
        assert.equal(readFileSync(trace, 'utf8'), before);
      });

      await workbench.showContainer('Explorer');
      const idle = readFileSync(trace, 'utf8').length;
      const started = () =>
        readFileSync(trace, 'utf8')
          .slice(idle)
          .match(/(?<= cmd_name )\S+/g) ?? [];
      // By the time that the second is checked, whatever the first led to has begun.
      for (const count of [1, 2]) {
        repo.write({ [`app/build-${count}.log`]: 'Ignored.\n' });
        await eventually(() => assert.ok(started().filter((name) => name === 'check-ignore').length >= count));
      }
      assert.ok(!started().includes('status'), `An ignored file started ${started()}.`);
    } finally {
      rmSync(settings);
    }
  });

  it('are not redrawn for a change that shows nothing new', async () => {
    const shop = await ownDemo();
    const workbench = await openWorkbench(shop.root);
    await workbench.showViews('Points', 'Checkpoints');
    await workbench.foldWork();
    // The first update after a fold redraws, to have the editor drop the rows that were folded away.
    await workbench.showViews('Points', 'Checkpoints');
    await workbench.treeRow('Ship orders over $50 for free', 'Points').waitFor();
    const drawings = await workbench.treeRow('master', 'Points').evaluateHandle((row) => {
      const seen = { count: 0 };
      new MutationObserver(() => seen.count++).observe(row, { childList: true, subtree: true });
      return seen;
    });
    const count = () => drawings.evaluate((seen) => seen.count);

    shop.git('pack-refs', '--all');
    shop.write({ 'later.txt': 'one\n' });
    cairnJson(shop, ['checkpoint', 'create', 'After packing']);
    await workbench.treeRows('Checkpoints').filter({ hasText: 'After packing' }).waitFor();
    // The view selects a row only after the updates that came before.
    await workbench.runCommand('Cairn: Show Graph');
    await graphIn(workbench).title('Ship orders').click();
    await workbench
      .treeRow('Ship orders over $50 for free', 'Points')
      .and(workbench.page.locator('.selected'))
      .waitFor();
    assert.equal(await count(), 0);

    await workbench.runCommand('Cairn: Refresh Views');
    await eventually(async () => assert.ok((await count()) > 0));
  });

  it('say that there is no repository, and start when one is made', async () => {
    const repo = new TestRepo(tempFolder());
    repo.write({ 'notes.txt': 'one\n' });
    const workbench = await openWorkbench(repo.root);
    await workbench.showContainer('Cairn');
    await workbench.page.getByText('this folder is not in a repository').waitFor();
    repo.git('init', '--quiet');
    await workbench.showViews('Checkpoints');
    await workbench.press(workbench.view('Checkpoints').locator('.pane-body'), 'Create Checkpoint');
    await workbench.answer('Create Checkpoint', 'First notes');
    await workbench.treeRows('Checkpoints').filter({ hasText: 'First notes' }).waitFor();
  });

  it('group by repository when there are several', async () => {
    const outer = tempRepo({ 'a.txt': 'one\n', '.gitignore': 'inner/\n' });
    const inner = new TestRepo(outer.path('inner'));
    tempRepo({ 'b.txt': 'one\n' }).git('clone', '--quiet', '.', inner.root);
    saveByCli(outer, 'Outer goal');
    saveByCli(inner, 'Inner goal');
    const workbench = await openWorkbench(outer.root);
    await workbench.contextMenu(workbench.treeRow('inner'), 'Create Savepoint');
    await workbench.quickInputStep('Goal');
    assert.equal(await workbench.quickInput.getByPlaceholder('Goal').inputValue(), 'Inner goal');
    await workbench.page.keyboard.press('Escape');

    await workbench.showViews('Points');
    await eventually(async () => {
      const labels = await workbench.treeRows('Points').locator('.label-name').allInnerTexts();
      assert.deepEqual(labels, [path.basename(outer.root), 'master', 'Outer goal', 'inner', 'master', 'Inner goal']);
    });
    await workbench.runCommand('Cairn: Load Savepoint');
    await workbench.pick('inner');
    await workbench.quickInputStep('Inner goal');
  });
});
