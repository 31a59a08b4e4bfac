import * as vscode from 'vscode';
import { oneLine, plural } from '../../core/platform/text';
import { holds, type Repository } from '../repositories/repositories';
import { isWithin } from '../repositories/watcher';

function runningTasks(repository: Repository): vscode.TaskExecution[] {
  return vscode.tasks.taskExecutions.filter(({ task: { scope } }) => {
    if (typeof scope !== 'object') return true;
    return holds(repository, scope.uri) || isWithin(scope.uri.fsPath, repository.uri.fsPath);
  });
}

/**
 * A task that is changing files makes a Savepoint untrue at once, so this asks about those that are running.
 * Gives a check, for the moment of saving, that the user has vouched for every one. Undefined on Cancel.
 */
export async function settleTasks(repository: Repository): Promise<(() => boolean) | undefined> {
  const tasks = runningTasks(repository);
  const allAmong = (harmless: vscode.TaskExecution[]) => () =>
    runningTasks(repository).every((task) => harmless.includes(task));
  if (tasks.length === 0) return allAmong([]);

  const names = tasks.map(({ task }) => oneLine(task.name, 80)).join('\n');
  const choice = await vscode.window.showWarningMessage(
    `${plural(tasks.length, 'task is', 'tasks are')} still running.`,
    { modal: true, detail: `A Savepoint is ready only if nothing is changing the files. Running:\n\n${names}` },
    'Wait',
    'No Files Will Change',
    'Save as Not Ready',
  );
  if (choice === undefined || (choice === 'Wait' && !(await waitForTasks(repository)))) return undefined;
  return allAmong(choice === 'No Files Will Change' ? tasks : []);
}

function waitForTasks(repository: Repository): Thenable<boolean> {
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: 'Waiting for tasks to end',
    cancellable: true,
  };
  return vscode.window.withProgress(options, (_, token) => {
    const listeners: vscode.Disposable[] = [];
    return new Promise<boolean>((resolve) => {
      const check = () => {
        if (runningTasks(repository).length === 0) resolve(true);
      };
      listeners.push(
        vscode.tasks.onDidEndTask(check),
        token.onCancellationRequested(() => resolve(false)),
      );
      check();
    }).finally(() => void vscode.Disposable.from(...listeners).dispose());
  });
}
