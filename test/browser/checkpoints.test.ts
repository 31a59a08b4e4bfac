import assert from 'node:assert/strict';
import { cairnJson } from '../support/cli';
import { eventually } from '../support/editor/eventually';
import { openWorkbench } from '../support/editor/open';
import { tempRepo } from '../support/repo';

const TITLE = 'Before replacing the rounding of every price in the cart';

const row = (workbench, text) => workbench.treeRows('Checkpoints').filter({ hasText: text }).first();

describe('the Checkpoints view', () => {
  it('creates, shows, restores and undoes, keeping what was typed meanwhile', async () => {
    const repo = tempRepo({ 'src/cart.txt': 'committed\n' }, { config: { 'cairn.maxFileSize': '1000' } });
    repo.write({ 'src/cart.txt': 'working\n' });
    const workbench = await openWorkbench(repo.root);
    await workbench.showViews('Checkpoints');
    await workbench.press(workbench.view('Checkpoints').locator('.pane-body'), 'Create Checkpoint');
    await workbench.answer('Create Checkpoint', TITLE);
    await workbench.expand(row(workbench, TITLE));
    await workbench.treeRow('cart.txt', 'Checkpoints').click();
    await workbench.activeTab(/cart\.txt \(\w{8} ↔ Checkpoint 1\)/).waitFor();
    await workbench.editor.getByText('working').waitFor();

    repo.write({ 'src/cart.txt': 'broken\n', 'notes.txt': 'later\n', 'dump.bin': 'x'.repeat(2000) });
    await workbench.openFile('notes.txt');
    await workbench.press(row(workbench, TITLE), 'Restore Checkpoint');
    await workbench.quickPickRow('dump.bin').waitFor();
    await workbench.pick('src/cart.txt');
    await workbench.activeTab('cart.txt (Working Tree ↔ Checkpoint 1)').waitFor();
    await workbench.screenshot('restore-preview');

    await workbench.page
      .locator('.tab')
      .filter({ hasText: 'notes.txt' })
      .click({ position: { x: 15, y: 15 } });
    await workbench.activeTab('notes.txt').waitFor();
    await workbench.editor.click({ position: { x: 200, y: 450 } });
    await workbench.page.keyboard.insertText('typed during the preview');
    await workbench.page.locator('.tab.dirty').waitFor();
    await workbench.pick(/^Restore$/);
    await workbench.dialog('notes.txt').waitFor();
    await workbench.screenshot('restore-unsaved');
    await workbench.press(workbench.dialog('notes.txt'), 'Save and Continue');
    await workbench.quickInputStep('The files changed meanwhile');
    assert.equal(repo.read('src/cart.txt'), 'broken\n');
    await workbench.pick(/^Restore$/);
    const result = workbench.notification('Restored Checkpoint 1: 1 file written, 1 deleted, 1 kept.');
    await result.waitFor();
    assert.deepEqual([repo.read('src/cart.txt'), repo.exists('notes.txt')], ['working\n', false]);
    await row(workbench, 'Before restoring').waitFor();
    await workbench.screenshot('restored');

    await workbench.press(result, 'Undo');
    await workbench.pick(/^Undo$/);
    await workbench.notification('Undone').waitFor();
    assert.deepEqual(
      [repo.read('src/cart.txt'), repo.read('notes.txt')],
      ['broken\n', 'later\ntyped during the preview'],
    );

    await workbench.showContainer('Explorer');
    await workbench.openFile('src/cart.txt');
    await workbench.contextMenu(workbench.treeRow('cart.txt'), 'Restore File from Checkpoint…');
    await workbench.quickPickRow('#2').waitFor();
    await workbench.screenshot('file-versions');
    // Checkpoint 3, taken before the undo, has this version too, but says less about it.
    await workbench.pick('#1');
    await workbench.quickPickRow(/^Restore$/).waitFor();
    repo.write({ 'src/cart.txt': 'an agent wrote this\n' });
    await workbench.pick(/^Restore$/);
    await workbench.quickInputStep('The files changed meanwhile');
    await workbench.pick(/^Restore$/);
    await workbench.notification('Restored src/cart.txt from Checkpoint 1').waitFor();
    assert.equal(repo.read('src/cart.txt'), 'working\n');
  });

  it("follows claudekit's stashes, keeps unsaved edits of a deleted file, deletes and prunes", async () => {
    const repo = tempRepo({ 'a.txt': 'one\n' });
    cairnJson(repo, ['checkpoint', 'create', 'Clean']);
    const workbench = await openWorkbench(repo.root, { fresh: true });
    await workbench.page.evaluate(`new MutationObserver(() => {
      window.saidEmpty ||= document.querySelector('.sidebar').innerText.includes('No Checkpoints yet');
    }).observe(document.querySelector('.sidebar'), { subtree: true, childList: true })`);
    await workbench.showContainer('Cairn');
    await row(workbench, 'Clean').waitFor();
    assert.equal(await workbench.page.evaluate('window.saidEmpty'), false);
    for (const name of ['Older', 'Newer']) {
      repo.write({ 'a.txt': name });
      repo.git('stash', 'push', '--quiet', '-m', `claude-checkpoint: ${name}`);
    }
    await row(workbench, 'Older').waitFor();
    repo.git('stash', 'drop', '--quiet', 'stash@{1}');
    await row(workbench, 'Older').waitFor({ state: 'hidden' });

    repo.write({ 'later.txt': 'on disk\n' });
    await workbench.openFile('later.txt');
    await workbench.appendLine('unsaved');
    await workbench.contextMenu(row(workbench, 'Newer'), 'Restore Checkpoint…');
    await workbench.press(workbench.dialog('later.txt'), 'Continue Without Saving');
    await workbench.pick(/^Restore$/);
    await workbench.notification('Restored stash@{0}').waitFor();
    assert.deepEqual([repo.read('a.txt'), repo.exists('later.txt')], ['Newer', false]);
    await workbench.editor.click();
    await workbench.save();
    await eventually(() => assert.equal(repo.read('later.txt'), 'on disk\nunsaved\n'));

    await workbench.contextMenu(row(workbench, 'Clean'), 'Delete Checkpoint…');
    await workbench.press(workbench.dialog('Delete Checkpoint 1?'), 'Delete');
    await row(workbench, 'Clean').waitFor({ state: 'hidden' });

    cairnJson(repo, ['undo', '--yes']);
    repo.git('config', '--file', `${workbench.env.HOME}/.gitconfig`, 'cairn.maxCheckpointSpace', '1');
    try {
      await workbench.runCommand('Cairn: Prune Checkpoints…');
      await workbench.press(workbench.dialog('Delete 1 expired Checkpoint?'), 'Delete');
      await row(workbench, '#2').waitFor({ state: 'hidden' });
    } finally {
      repo.git('config', '--file', `${workbench.env.HOME}/.gitconfig`, '--remove-section', 'cairn');
    }
    assert.deepEqual(
      cairnJson(repo, ['checkpoint', 'list']).map(({ kind }) => kind),
      ['safety', 'claudekit'],
    );
  });
});
