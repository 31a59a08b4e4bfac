import * as vscode from 'vscode';

const LISTED = 10;

/** A dialog does not scroll, so a list in it is cut short. */
export const listLines = (lines: string[]): string =>
  [...lines.slice(0, LISTED), ...(lines.length > LISTED ? [`and ${lines.length - LISTED} more`] : [])].join('\n');

export const confirm = async (question: string, detail: string, button: string): Promise<boolean> =>
  (await vscode.window.showWarningMessage(question, { modal: true, detail }, button)) === button;
