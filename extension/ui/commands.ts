import * as vscode from 'vscode';
import type { Cairn } from '../cairn';
import { showError } from './notifications';

/** Handlers by command id. A handler only throws: the error becomes a notification here. */
export type CommandTable = Record<`cairn.${string}`, (cairn: Cairn, ...args: never[]) => unknown>;

export function registerCommands(cairn: Cairn, table: CommandTable): vscode.Disposable[] {
  return Object.entries(table).map(([id, handler]) =>
    vscode.commands.registerCommand(id, async (...args: never[]) => {
      try {
        await handler(cairn, ...args);
      } catch (error) {
        showError(cairn.log, error);
      }
    }),
  );
}

export function withStatus<T>(title: string, work: () => Promise<T>): Thenable<T> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, work);
}
