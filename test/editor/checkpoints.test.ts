import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { eventually } from '../support/editor/eventually';
import { accepting, activeTab, cancelling, cli, repo, repository, saveByCli, startAfresh, textOf } from './workspace';

const { executeCommand } = vscode.commands;
const uriOf = (file) => vscode.Uri.joinPath(repository.uri, file);
const newest = () => cli(repo, 'checkpoint', 'list')[0];

const shownDiff = () =>
  eventually(() => {
    const { original, modified } = activeTab().input as vscode.TabInputTextDiff;
    return Promise.all([textOf(original), textOf(modified)]);
  });

describe('Checkpoints in the editor', () => {
  function checkpointOf(files) {
    repo.write(files);
    cli(repo, 'checkpoint', 'create', 'A moment');
    return { repository, checkpoint: newest() };
  }

  beforeEach(startAfresh);

  it('changes nothing when the preview is closed', async () => {
    const row = checkpointOf({ 'a.txt': 'one' });
    repo.write({ 'a.txt': 'two' });
    await cancelling('cairn.restoreCheckpoint', row);
    assert.deepEqual([repo.read('a.txt'), newest().id], ['two', row.checkpoint.id]);
  });

  it('restores and undoes, leaving an untitled editor as it is', async () => {
    const row = checkpointOf({ 'a.txt': 'one' });
    repo.write({ 'a.txt': 'two', 'later.txt': 'new' });
    const untitled = await vscode.workspace.openTextDocument({ content: 'A thought' });
    await vscode.window.showTextDocument(untitled);
    await accepting('cairn.restoreCheckpoint', row);
    assert.deepEqual([repo.read('a.txt'), repo.exists('later.txt')], ['one', false]);
    await accepting('cairn.undoRestore');
    assert.deepEqual([repo.read('a.txt'), repo.read('later.txt')], ['two', 'new']);
    assert.deepEqual([untitled.isDirty, untitled.getText()], [true, 'A thought']);
  });

  it("does not take back a later restore by an earlier one's Undo", async () => {
    const [first, second] = [checkpointOf({ 'a.txt': 'one' }), checkpointOf({ 'a.txt': 'two' })];
    repo.write({ 'a.txt': 'three' });
    await accepting('cairn.restoreCheckpoint', first);
    const earlier = newest().id;
    const { safety } = cli(repo, 'checkpoint', 'restore', second.checkpoint.id, '--yes');
    await accepting('cairn.undoRestore', { repository, safety: earlier });
    assert.equal(repo.read('a.txt'), 'two');
    await accepting('cairn.undoRestore', { repository, safety });
    assert.equal(repo.read('a.txt'), 'one');
  });

  it('restores one file, even when its folder is gone', async () => {
    checkpointOf({ 'deep/[a] #1.txt': 'one', 'b.txt': 'one' });
    repo.write({ deep: null, 'b.txt': 'two' });
    await accepting('cairn.restoreFileVersion', uriOf('deep/[a] #1.txt'));
    assert.deepEqual([repo.read('deep/[a] #1.txt'), repo.read('b.txt')], ['one', 'two']);
  });

  it('compares with the working tree, and two Checkpoints with the older on the left', async () => {
    const older = checkpointOf({ 'a.txt': 'one' });
    const newer = checkpointOf({ 'a.txt': 'two' });
    await accepting('cairn.compareCheckpoints', newer);
    assert.deepEqual(await shownDiff(), ['one', 'two']);
    repo.write({ 'b.txt': 'new' });
    await executeCommand('cairn.compareWithWorkingTree', older);
    await eventually(() => assert.match(activeTab().label, /^Checkpoint \d+ ↔ Working Tree.*2 files/));
  });

  it("restores a drifted Savepoint's files by the quick fix, offered only while its Checkpoint is here", async () => {
    repo.write({ 'a.txt': 'as saved' });
    saveByCli(repo, 'Come back');
    repo.write({ 'a.txt': 'drifted' });
    const savepoint = uriOf('.savepoint/SAVEPOINT.md');
    const editor = await vscode.window.showTextDocument(savepoint);
    const fixes = async () => {
      const { range } = vscode.languages.getDiagnostics(savepoint).find(({ code }) => code === 'drift');
      return executeCommand<vscode.CodeAction[]>('vscode.executeCodeActionProvider', savepoint, range);
    };
    const { command, arguments: args } = await eventually(
      async () => (await fixes()).find(({ title }) => title === 'Restore the files as saved').command,
    );
    await accepting(command, ...args);
    assert.deepEqual([repo.read('a.txt'), cli(repo, 'load').state], ['as saved', 'ready']);

    const elsewhere = editor.document.getText().replaceAll(cli(repo, 'load').checkpoint, '1'.repeat(40));
    repo.write({ 'a.txt': 'drifted', '.savepoint/SAVEPOINT.md': elsewhere });
    await eventually(async () => {
      const titles = (await fixes()).map(({ title }) => title).filter((title) => /^Re(fresh|store)/.test(title));
      assert.deepEqual(titles, ['Refresh the Savepoint']);
    });
  });
});
