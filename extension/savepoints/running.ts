import * as vscode from 'vscode';
import { PROFILES } from '../../core/agents/profiles';
import { isWithin } from '../../core/platform/paths';
import { oneLine, plural } from '../../core/platform/text';
import { holds, type Repository } from '../repositories/repositories';
import { listLines } from '../ui/questions';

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

const PROGRAMS = PROFILES.flatMap(({ program }) => program?.name ?? []);
const AGENT = new RegExp(String.raw`^(?:\S*[\\/])?(?:${PROGRAMS.join('|')})(?:\.\w+)?(?:\s|$)`);

/** What a transcript says of an agent. Without it, an agent's own process counts as a running command. */
type AgentActivity = string[] | undefined;

function running(repository: Repository, agent: AgentActivity): Execution[] {
  const tasks = vscode.tasks.taskExecutions.filter(({ task: { scope } }) => {
    if (typeof scope !== 'object') return true;
    return holds(repository, scope.uri) || isWithin(scope.uri.fsPath, repository.uri.fsPath);
  });
  const commands = [...inTerminals]
    // A task's terminal has the task's name, and can report its command too.
    .filter(([terminal]) => !tasks.some(({ task }) => task.name === terminal.name))
    .map(([, execution]) => execution)
    .filter(({ commandLine }) => !agent || !AGENT.test(commandLine.value))
    .filter(({ cwd }) => !cwd || holds(repository, cwd) || isWithin(repository.root, cwd.fsPath));
  return [...tasks, ...commands];
}

const nameOf = (execution: Execution): string =>
  oneLine('task' in execution ? execution.task.name : execution.commandLine.value, 80) || 'A command in a terminal';

export const isAnythingRunning = (repository: Repository, agent: AgentActivity): boolean =>
  running(repository, agent).length > 0;

/**
 * A command that is changing files makes a Savepoint untrue at once, so this asks about those that are running.
 * Gives a check, for the moment of saving, that the user has vouched for every one. Undefined on Cancel.
 */
export async function settleRunningCommands(
  repository: Repository,
  agent?: AgentActivity,
): Promise<(() => boolean) | undefined> {
  const executions = running(repository, agent);
  const commands = [...executions.map(nameOf), ...(agent ?? []).map((command) => oneLine(command, 80))];
  const allAmong = (harmless: Execution[]) => () => running(repository, agent).every((one) => harmless.includes(one));
  if (commands.length === 0) return allAmong([]);

  const names = listLines(commands);
  const choice = await vscode.window.showWarningMessage(
    `${plural(commands.length, 'command is', 'commands are')} still running.`,
    { modal: true, detail: `A Savepoint is ready only if nothing is changing the files. Running:\n\n${names}` },
    // The editor is not told when an agent's command ends.
    ...(agent?.length ? [] : ['Wait']),
    'No Files Will Change',
    'Save as Not Ready',
  );
  if (choice === undefined || (choice === 'Wait' && !(await waitForCommands(repository, agent)))) return undefined;
  if (choice === 'Save as Not Ready' && agent?.length) return () => false;
  return allAmong(choice === 'No Files Will Change' ? executions : []);
}

function waitForCommands(repository: Repository, agent: AgentActivity): Thenable<boolean> {
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: 'Waiting for commands to end',
    cancellable: true,
  };
  return vscode.window.withProgress(options, (_, token) => {
    const listeners: vscode.Disposable[] = [];
    return new Promise<boolean>((resolve) => {
      const check = () => {
        if (running(repository, agent).length === 0) resolve(true);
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
