import { resolve } from 'node:path';
import * as vscode from 'vscode';
import type { RunningTests } from '../core/evidence/observe';
import { isWithin } from '../core/platform/paths';
import { shellQuote } from '../core/platform/shell';
import type { Cairn, Feature } from './cairn';
import { holds } from './repositories/repositories';
import { logError } from './ui/notifications';

type Watched = { root: string; running: RunningTests } | undefined;

/** Records the results of tests that run in tasks, and in terminals with shell integration. */
export const evidence: Feature = (cairn) => {
  const watched = new WeakMap<vscode.TaskExecution | vscode.TerminalShellExecution, Promise<Watched>>();
  // Nobody asked for this, so a failure goes to the log and interrupts no one.
  const log = (error: unknown) => void logError(cairn.log, error);
  const start = (execution: Parameters<typeof watched.get>[0], started: Started | undefined) => {
    if (started && vscode.workspace.isTrusted) watched.set(execution, begin(cairn, started).catch(log));
  };
  const end = async (execution: Parameters<typeof watched.get>[0], exitCode: number | undefined) => {
    const pending = watched.get(execution);
    watched.delete(execution);
    const seen = await pending;
    if (seen && exitCode !== undefined)
      await cairn.core.call('finishTests', seen.root, seen.running, exitCode).catch(log);
  };
  return [
    vscode.tasks.onDidStartTaskProcess(({ execution }) => start(execution, commandOfTask(execution.task))),
    vscode.tasks.onDidEndTaskProcess(({ execution, exitCode }) => end(execution, exitCode)),
    vscode.window.onDidStartTerminalShellExecution(({ execution }) => start(execution, commandOfTerminal(execution))),
    vscode.window.onDidEndTerminalShellExecution(({ execution, exitCode }) => end(execution, exitCode)),
  ];
};

/** A line of low confidence was read off the screen, and may lack the pipe that masks its exit code. */
function commandOfTerminal({ commandLine, cwd }: vscode.TerminalShellExecution): Started | undefined {
  const isSure = commandLine.confidence !== vscode.TerminalShellExecutionCommandLineConfidence.Low;
  return cwd && isSure ? { line: commandLine.value, cwd: cwd.fsPath } : undefined;
}

async function begin({ core, repositories }: Cairn, { line, cwd }: Started): Promise<Watched> {
  const [root] = (await repositories.list())
    .filter((repository) => holds(repository, vscode.Uri.file(cwd)) || isWithin(repository.root, cwd))
    .map((repository) => repository.root)
    .sort((a, b) => b.length - a.length);
  if (root === undefined) return undefined;
  const running = await core.call('beginTests', root, line, cwd);
  return running && { root, running };
}

export interface Started {
  line: string;
  cwd: string;
}

/** What a task runs, and where. Undefined for a task that runs no process, or whose variables only the editor knows. */
function commandOfTask({ execution, scope, isBackground }: vscode.Task): Started | undefined {
  const folder = (typeof scope === 'object' ? scope : vscode.workspace.workspaceFolders?.[0])?.uri.fsPath;
  if (folder === undefined || isBackground || !execution || execution instanceof vscode.CustomExecution)
    return undefined;
  const expand = (text: string) => text.replace(/\$\{workspace(?:Folder|Root)\}/g, () => folder);
  const started = { line: lineOf(execution, expand), cwd: resolve(folder, expand(execution.options?.cwd ?? '')) };
  return `${started.line}${started.cwd}`.includes('${') ? undefined : started;
}

function lineOf(execution: vscode.ShellExecution | vscode.ProcessExecution, expand: (text: string) => string): string {
  const quoted = (word: string | vscode.ShellQuotedString) =>
    shellQuote(expand(typeof word === 'string' ? word : word.value));
  if (execution instanceof vscode.ProcessExecution) return [execution.process, ...execution.args].map(quoted).join(' ');
  const { commandLine, command = '', args = [] } = execution as Partial<vscode.ShellExecution>;
  if (commandLine !== undefined) return expand(commandLine);
  // The editor quotes only what has spaces, so a bare `|` among the arguments is a pipe.
  const asRun = (word: string | vscode.ShellQuotedString) =>
    typeof word === 'string' && !/\s/.test(word) ? expand(word) : quoted(word);
  return args.length === 0 && typeof command === 'string' ? expand(command) : [command, ...args].map(asRun).join(' ');
}
