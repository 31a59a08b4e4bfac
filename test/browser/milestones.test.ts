import assert from 'node:assert/strict';
import { chmodSync, rmSync } from 'node:fs';
import path from 'node:path';
import { eventually } from '../support/editor/eventually';
import { openWorkbench } from '../support/editor/open';
import { HookedClaude } from '../support/hooked';
import { tempRepo } from '../support/repo';

const MESSAGE = 'Round the total once';

describe('the Milestones view', () => {
  it('takes a turn from blocked to committed, past a refusing hook, and reverts it', async () => {
    const repo = tempRepo({ 'src/cart.txt': 'committed\n' });
    const workbench = await openWorkbench(repo.root);
    const row = (label) => workbench.treeRow(label, 'Milestones');
    await workbench.showViews('Agents');
    assert.equal(await workbench.view('Milestones').count(), 0);

    await workbench.runCommand('Cairn: Choose Milestone Mode…');
    await workbench.quickPickRow('Remind').waitFor();
    await workbench.screenshot('milestone-mode');
    await workbench.pick('Remind');
    await workbench.pick('Only for me');
    await workbench.showViews('Milestones');
    await row("Waiting for an agent's turn").waitFor();

    new HookedClaude(repo).turn(MESSAGE, { 'src/cart.txt': 'rounded\nonce \n', 'prices.json': '{\n  "a": 1,\n}\n' });
    await row('Invalid JSON').waitFor();
    await row('Whitespace').click();
    await workbench.activeTab('cart.txt').waitFor();
    await workbench.statusBarItem('Ln 2, Col 1').waitFor();
    await workbench.screenshot('milestone-blocked');

    repo.write({ 'src/cart.txt': 'rounded\n', 'prices.json': '{}\n' });
    await row('Ready to commit').waitFor();
    await workbench.editor.getByText('once').waitFor({ state: 'hidden' });
    await workbench.appendLine('by hand');
    const hook = path.join(repo.root, '.git/hooks/pre-commit');
    repo.write({ '.git/hooks/pre-commit': '#!/bin/sh\necho "lint: 1 problem"\necho "cart.txt: no tax"\nexit 1\n' });
    chmodSync(hook, 0o755);
    await workbench.press(row('Ready to commit'), 'Commit Milestone');
    await workbench.press(workbench.dialog('src/cart.txt'), 'Save and Continue');
    await workbench.quickInputStep('Commit Milestone: 2 files');
    await workbench.screenshot('milestone-ready');
    await workbench.answer('Commit Milestone', MESSAGE);
    await workbench.dialog('cart.txt: no tax').waitFor();
    await workbench.screenshot('milestone-hook');
    await workbench.press(workbench.dialog('no tax'), 'Close');

    rmSync(hook);
    await workbench.press(row('Ready to commit'), 'Commit Milestone');
    await workbench.answer('Commit Milestone');
    await row('Nothing to commit').waitFor();
    assert.equal(repo.git('show', 'HEAD:src/cart.txt'), 'rounded\nby hand');
    await workbench.expand(row(MESSAGE));
    await workbench.press(row(MESSAGE), 'Show Milestone');
    await workbench.activeTab('2 files').waitFor();
    await workbench.page.locator('.multiDiffEntry').getByText('by hand').first().waitFor();
    await workbench.screenshot('milestone-shown');

    await workbench.contextMenu(row(MESSAGE), 'Revert Milestone…');
    await workbench.press(workbench.dialog(MESSAGE), 'Revert');
    await eventually(() => assert.equal(repo.git('log', '-1', '--format=%s'), `Revert "${MESSAGE}"`));
    assert.deepEqual([repo.read('src/cart.txt'), repo.exists('prices.json')], ['committed\n', false]);

    repo.git('config', 'cairn.milestoneMode', 'off');
    await workbench.view('Milestones').waitFor({ state: 'hidden' });
  });
});
