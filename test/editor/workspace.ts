import assert from 'node:assert/strict';
import { existsSync, renameSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { name, publisher } from '../../package.json';
import { cairnJson } from '../support/cli';
import { eventually } from '../support/editor/eventually';
import { tempFolder } from '../support/environment';
import { TestRepo } from '../support/repo';

const { executeCommand } = vscode.commands;
const { uri } = vscode.workspace.workspaceFolders[0];

/** The window's folder. */
export const repo = new TestRepo(uri.fsPath);
/** The same, as a row gives it to a command. */
export const repository = { root: repo.git('rev-parse', '--show-toplevel'), uri, name: path.basename(uri.fsPath) };

const start = { commit: repo.git('rev-parse', 'HEAD'), config: repo.read('.git/config') };

export const activate = () => vscode.extensions.getExtension(`${publisher}.${name}`).activate();
export const activeTab = () => vscode.window.tabGroups.activeTabGroup.activeTab;
export const textOf = async (file) => (await vscode.workspace.openTextDocument(file)).getText();

/** Puts the window and its repository back as they were at the start, however the last test left them. */
export async function startAfresh() {
  await activate();
  await executeCommand('workbench.action.closeQuickOpen');
  for (const task of vscode.tasks.taskExecutions) task.terminate();
  for (const terminal of vscode.window.terminals) terminal.dispose();
  for (const document of vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty)) {
    await vscode.window.showTextDocument(document);
    await executeCommand('workbench.action.revertAndCloseActiveEditor');
  }
  await executeCommand('workbench.action.closeAllEditors');
  await executeCommand('workbench.view.explorer');
  await vscode.env.clipboard.writeText('');

  repo.write({ '.git/config': start.config });
  for (const folder of [repo.path('.git/cairn'), repo.path('.git/hooks'), path.join(homedir(), '.claude')]) {
    // The extension may be writing its caches there, which would fail a removal but not a move.
    if (existsSync(folder)) renameSync(folder, path.join(tempFolder('discarded'), 'folder'));
  }
  for (const ref of repo.git('for-each-ref', '--format=%(refname)').split('\n')) {
    if (ref !== 'refs/heads/main') repo.git('update-ref', '-d', ref);
  }
  repo.git('reset', '--quiet', '--hard', start.commit);
  repo.git('clean', '-fdxq');
}

/** An extension cannot see whether a quick pick is open, so `answer` is given over and over until the command ends. */
export async function answering(answer: string, running: Thenable<unknown>) {
  let done = false;
  void running.then(() => (done = true));
  await eventually(async () => {
    await executeCommand(`workbench.action.${answer}`);
    assert.ok(done, 'The command has not ended.');
  });
}

/** Runs a command, and accepts what each of its quick picks suggests. */
export const accepting = (command, ...args) =>
  answering('acceptSelectedQuickOpenItem', executeCommand(command, ...args));

export const cancelling = (command, ...args) => answering('closeQuickOpen', executeCommand(command, ...args));

/** In desktop VS Code the extension host's own executable is Electron. */
export const cli = (repo, ...args) => cairnJson(repo, args, { env: { ELECTRON_RUN_AS_NODE: '1' } });

/** Saves a ready Savepoint from outside the editor, as an agent does. */
export function saveByCli(repo, goal) {
  const handoff = ['--goal', goal, '--current-state', 'Half done', '--next-action', 'Finish'];
  const validation = [
    '--project-status',
    'not-run-justified',
    '--reason',
    'Only prose',
    '--next-validation',
    'npm test',
  ];
  return cli(repo, 'save', ...handoff, ...validation, '--force', '--assert-no-active-commands');
}
