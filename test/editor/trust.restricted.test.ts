import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { eventually } from '../support/editor/eventually';
import { activate, repo, saveByCli } from './workspace';

describe('Restricted Mode', () => {
  it('lints unsaved text, and starts no Git process whatever is asked', async () => {
    assert.equal(vscode.workspace.isTrusted, false);
    const saved = saveByCli(repo, 'Stay safe');
    const trace = path.join(homedir(), 'git-trace');
    repo.git('config', '--global', 'trace2.normalTarget', trace);
    await activate();

    const file = vscode.Uri.file(saved.path);
    for (const command of [
      'refresh',
      'createSavepoint',
      'createCheckpoint',
      'loadSavepoint',
      'refreshSavepoint',
      'copyHandoff',
      'restoreCheckpoint',
      'restoreFileVersion',
      'restoreSavepointFiles',
      'undoRestore',
      'pruneCheckpoints',
      'saveSession',
      'openPoint',
      'searchPoints',
      'push',
      'fetch',
      'installGitHooks',
    ]) {
      await vscode.commands.executeCommand(`cairn.${command}`, file);
    }
    const editor = await vscode.window.showTextDocument(file);
    const { line } = editor.document.positionAt(editor.document.getText().indexOf('RESUME_READY: yes'));
    await editor.edit((edit) => edit.replace(editor.document.lineAt(line).range, 'RESUME_READY: maybe'));
    await eventually(() =>
      assert.ok(vscode.languages.getDiagnostics(file).some(({ range }) => range.start.line === line)),
    );
    await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');

    assert.equal(existsSync(path.join(homedir(), '.cairn')), false);
    assert.equal(existsSync(trace), false);
    repo.git('status');
    assert.equal(existsSync(trace), true, 'The trace would have shown a Git process.');
  });
});
