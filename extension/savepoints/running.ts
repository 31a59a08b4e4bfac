import * as vscode from 'vscode';
import { oneLine, plural } from '../../core/platform/text';
import { holds, type Repository } from '../repositories/repositories';
import { isWithin } from '../repositories/watcher';
import { listLines } from '../ui/dialogs';

type Execution = vscode.TaskExecution | vscode.TerminalShellExecution;

/** The editor lists running tasks, but only reports the start and end of a terminal's command. */
const inTerminals = new Map<vscode.Terminal, vscode.TerminalShellExecution>();

export const followTerminals = (): vscode.Disposable[] => [
  vscode.window.onDidStartTerminalShellExecution(({ terminal, execution }) => inTerminals.set(terminal, execution)),
  vscode.window.onDidEndTerminalShellExecution(({ terminal, execution }) => {
    if (inTerminals.get(terminal) === execution) inTerminals.delete(terminal);
  }),
  vscode.window.onDidCloseTerminal((terminal) => inTerminals.delete(terminal)),
];

function running(repository: Repository): Execution[] {
  const tasks = vscode.tasks.taskExecutions.filter(({ task: { scope } }) => {
    if (typeof scope !== 'object') return true;
    return holds(repository, scope.uri) || isWithin(scope.uri.fsPath, repository.uri.fsPath);
  });
  const commands = [...inTerminals]
    // A task's terminal has the task's name, and can report its command too.
    .filter(([terminal]) => !tasks.some(({ task }) => task.name === terminal.name))
    .map(([, execution]) => execution)
    .filter(({ cwd }) => !cwd || holds(repository, cwd) || isWithin(repository.root, cwd.fsPath));
  return [...tasks, ...commands];
}

const nameOf = (execution: Execution): string =>
  oneLine('task' in execution ? execution.task.name : execution.commandLine.value, 80) || 'A command in a terminal';

/**
 * A command that is changing files makes a Savepoint untrue at once, so this asks about those that are running.
 * Gives a check, for the moment of saving, that the user has vouched for every one. Undefined on Cancel.
 */
export async function settleRunningCommands(repository: Repository): Promise<(() => boolean) | undefined> {
  const executions = running(repository);
  const allAmong = (harmless: Execution[]) => () => running(repository).every((one) => harmless.includes(one));
  if (executions.length === 0) return allAmong([]);

  const names = listLines(executions.map(nameOf));
  const choice = await vscode.window.showWarningMessage(
    `${plural(executions.length, 'command is', 'commands are')} still running.`,
    { modal: true, detail: `A Savepoint is ready only if nothing is changing the files. Running:\n\n${names}` },
    'Wait',
    'No Files Will Change',
    'Save as Not Ready',
  );
  if (choice === undefined || (choice === 'Wait' && !(await waitForCommands(repository)))) return undefined;
  return allAmong(choice === 'No Files Will Change' ? executions : []);
}

function waitForCommands(repository: Repository): Thenable<boolean> {
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: 'Waiting for commands to end',
    cancellable: true,
  };
  return vscode.window.withProgress(options, (_, token) => {
    const listeners: vscode.Disposable[] = [];
    return new Promise<boolean>((resolve) => {
      const check = () => {
        if (running(repository).length === 0) resolve(true);
      };
      listeners.push(
        vscode.tasks.onDidEndTask(check),
        vscode.window.onDidEndTerminalShellExecution(check),
        vscode.window.onDidCloseTerminal(check),
        token.onCancellationRequested(() => resolve(false)),
      );
      check();
    }).finally(() => void vscode.Disposable.from(...listeners).dispose());
  });
}
