import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { shellQuote } from '../../core/platform/shell';

export interface Started {
  line: string;
  cwd: string;
}

/** What a task runs, and where. Undefined for a task that runs no process, or whose variables only the editor knows. */
export function commandOfTask({ execution, scope, isBackground }: vscode.Task): Started | undefined {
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
