import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { buttonsFor } from '../../extension/ui/advice';
import { revisionUri } from '../../extension/revisions';
import { contributes } from '../../package.json';
import { eventually } from '../support/editor/eventually';
import { tempRepo } from '../support/repo';
import { activeTab, answering, cli, repo, repository, saveByCli, startAfresh, textOf } from './workspace';

const { executeCommand } = vscode.commands;
const savepoint = vscode.Uri.joinPath(repository.uri, '.savepoint/SAVEPOINT.md');
const save = (goal) => saveByCli(repo, goal);

/** Runs Load Savepoint until `check` passes, then closes its report. */
async function whileLoading(check) {
  const loading = executeCommand('cairn.loadSavepoint');
  await eventually(check);
  await answering('closeQuickOpen', loading);
}

async function openSaved(goal) {
  save(goal);
  const { document } = await vscode.window.showTextDocument(savepoint);
  await eventually(() => assert.ok(document.getText().includes(goal)));
  return document;
}

async function type(document, before, after) {
  const at = document.getText().indexOf(before);
  const edit = new vscode.WorkspaceEdit();
  edit.replace(savepoint, new vscode.Range(document.positionAt(at), document.positionAt(at + before.length)), after);
  assert.ok(at >= 0 && (await vscode.workspace.applyEdit(edit)));
}

const problem = (code) =>
  eventually(() => vscode.languages.getDiagnostics(savepoint).find((each) => each.code === code) ?? assert.fail(code));

async function takeFix(code, title) {
  const { edit } = await eventually(async () => {
    const { range } = await problem(code);
    const fixes = await executeCommand<vscode.CodeAction[]>('vscode.executeCodeActionProvider', savepoint, range);
    return fixes.find((fix) => fix.title === title) ?? assert.fail(title);
  });
  await vscode.workspace.applyEdit(edit);
}

describe('Savepoints in the editor', () => {
  beforeEach(startAfresh);

  it('registers every command of the manifest', async () => {
    const registered = (await vscode.commands.getCommands(true)).filter((id) => id.startsWith('cairn.'));
    assert.deepEqual(
      contributes.commands.filter(({ command }) => !registered.includes(command)),
      [],
    );
  });

  it('opens a drifted file beside its saved text', async () => {
    repo.write({ 'a & b #1.txt': 'as saved\n' });
    save('Compare');
    repo.write({ 'a & b #1.txt': 'edited\n' });
    await whileLoading(async () => {
      const { original, modified } = activeTab().input as vscode.TabInputTextDiff;
      assert.deepEqual([await textOf(original), await textOf(modified)], ['as saved\n', 'edited\n']);
    });
  });

  it('opens several drifted files in one multi-file diff', async () => {
    repo.write({ 'gone.txt': 'here\n' });
    save('Compare several');
    repo.write({ 'gone.txt': null, 'new.txt': 'new\n' });
    await whileLoading(() => assert.match(activeTab().label, /^Savepoint ↔ Working Tree.*2 files/));
  });

  it('opens an earlier handoff, read-only', async () => {
    const { point } = save('The earlier goal');
    save('The later goal');
    await executeCommand('cairn.openHandoff', { root: repository.root, id: point });
    const { document } = await eventually(() => vscode.window.activeTextEditor ?? assert.fail('No editor is open.'));
    assert.match(document.getText(), /Goal: The earlier goal/);
    await assert.rejects(async () => vscode.workspace.fs.writeFile(document.uri, new Uint8Array()), {
      code: 'NoPermissions',
    });
  });

  it('serves no handoff that was forgotten, though Git still holds it', async () => {
    const { point } = save('A goal to keep quiet about');
    cli(repo, 'forget', `${point}:0`, '--yes');
    const uri = revisionUri(repository, point, 'savepoint/SAVEPOINT.md');
    await assert.rejects(async () => vscode.workspace.fs.readFile(uri), { code: 'FileNotFound' });
  });

  it('serves no file of a repository that is not open, nor one that was never stored', async () => {
    const other = tempRepo({ 'README.md': 'elsewhere' });
    const head = repo.git('rev-parse', 'HEAD');
    assert.equal(await textOf(revisionUri(repository, head, 'README.md')), '# Workspace\n');
    for (const file of [
      revisionUri({ ...repository, root: other.root }, other.git('rev-parse', 'HEAD'), 'README.md'),
      revisionUri(repository, '--help', 'README.md'),
      revisionUri(repository, head, 'never.txt'),
    ]) {
      await assert.rejects(async () => vscode.workspace.fs.readFile(file), { code: 'FileNotFound' });
    }
  });

  it('copies the handoff as text, with its code and an unsaved note as typed', async () => {
    const document = await openSaved('Paste `qty <= rules[i](cart)`');
    await type(document, '- Risks/pitfalls', '- Do not deploy on Friday\n- Risks/pitfalls');
    await executeCommand('cairn.copyHandoff');
    const text = await vscode.env.clipboard.readText();
    assert.ok(text.includes('- Goal: Paste `qty <= rules[i](cart)`\n'), text);
    assert.match(text, /Do not deploy on Friday/);
    assert.doesNotMatch(text, /SAVEPOINT_V1/);
  });

  it('warns of drift, and refreshes by the quick fix without losing an unsaved edit', async () => {
    save('Before the edit');
    const editor = await vscode.window.showTextDocument(savepoint);
    const { document } = editor;
    await eventually(() => assert.match(document.getText(), /Before the edit/));
    repo.write({ 'drifter.txt': 'new\n' });
    const warnings = () =>
      vscode.languages.getDiagnostics(savepoint).filter(({ message }) => message.includes('drifter.txt'));
    const { range } = await eventually(() => warnings()[0] ?? assert.fail('No drift warning.'));
    const fixes = await executeCommand<vscode.CodeAction[]>('vscode.executeCodeActionProvider', savepoint, range);
    const { command } = fixes.find((fix) => fix.command?.command === 'cairn.refreshSavepoint');

    const at = document.getText().indexOf('Before the edit');
    await editor.edit((edit) =>
      edit.replace(new vscode.Range(document.positionAt(at), document.positionAt(at + 6)), 'After'),
    );
    await executeCommand(command.command, ...command.arguments);

    const { state, goal } = cli(repo, 'load');
    assert.deepEqual({ state, goal }, { state: 'ready', goal: 'After the edit' });
    await eventually(() => assert.deepEqual(warnings(), []));
  });

  it('keeps typed text and a typed blocker through Refresh', async () => {
    const document = await openSaved('Ship the cart');
    await type(document, '- Risks/pitfalls', '- Do not deploy on Friday\n- Risks/pitfalls');
    await type(document, 'Blocker: none', 'Blocker: Wait for approval');
    await problem('blocker-unmarked');
    await executeCommand('cairn.refreshSavepoint', savepoint);
    await eventually(() => assert.match(document.getText(), /RESUME_READY: no/));
    assert.match(document.getText(), /^- Do not deploy on Friday$/m);
    assert.match(document.getText(), /^- Blocker: Wait for approval$/m);
  });

  it('mends a marker that lost its fence with one quick fix', async () => {
    const document = await openSaved('Mend the marker');
    const whole = document.getText();
    await type(document, '```text\nSAVEPOINT_V1', 'SAVEPOINT_V1');
    await takeFix('marker-frame', 'Repair the marker');
    assert.equal(document.getText(), whole);
    await document.save();
  });

  it('follows a renamed file by the quick fix, and drops a missing one by the button', async () => {
    repo.write({ 'old.txt': 'to be renamed\n', 'lost.txt': 'to be deleted\n' });
    const document = await openSaved('Follow the file');
    await type(document, 'first: none', 'first: `old.txt`, `lost.txt`');
    await document.save();
    repo.write({ 'old.txt': null, 'lost.txt': null, 'renamed.txt': 'to be renamed\n' });
    await takeFix('required-file-missing', 'Follow the rename to renamed.txt');
    const next = [{ action: 'refresh', missing: 'drop' } as const];
    const [[, command, ...args]] = buttonsFor({ next }, repository.root);
    await executeCommand(command, ...args);
    assert.match(repo.read('.savepoint/SAVEPOINT.md'), /first: `renamed.txt`\n[^]*RESUME_READY: yes/);
  });
});
