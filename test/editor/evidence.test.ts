import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { listRuns } from '../../core/evidence/runs';
import { eventually } from '../support/editor/eventually';
import { skipOnWindows } from '../support/skip';
import { repo, startAfresh } from './workspace';

const [folder] = vscode.workspace.workspaceFolders;
const seen = async (command) =>
  listRuns(await repo.open())
    .filter((run) => run.command === command)
    .map((run) => [run.source, run.exitCode]);

describe('tests that run in the editor', () => {
  beforeEach(async () => {
    await startAfresh();
    repo.git('config', 'cairn.testCommand', 'git grep');
  });

  it('records the result of a task', async () => {
    const execution = new vscode.ShellExecution('git grep -q absent-from-tasks');
    await vscode.tasks.executeTask(new vscode.Task({ type: 'shell' }, folder, 'check', 'test', execution));
    await eventually(async () => assert.deepEqual(await seen(execution.commandLine), [['editor', 1]]));
  });

  it('records the result of a command in a terminal', async function () {
    skipOnWindows(this, 'bash may be that of WSL');
    const terminal = vscode.window.createTerminal({ cwd: folder.uri, shellPath: 'bash' });
    terminal.show();
    await eventually(() => assert.ok(terminal.shellIntegration?.cwd));
    terminal.sendText('git grep -q absent-from-terminals');
    await eventually(async () => assert.deepEqual(await seen('git grep -q absent-from-terminals'), [['editor', 1]]));
  });
});
