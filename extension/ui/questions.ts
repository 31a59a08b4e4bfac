import * as vscode from 'vscode';

// When a question closes, a webview that had the focus takes it back a moment later. By then the next question is
// open, and the editor would dismiss it.
const STAY_OPEN = { ignoreFocusOut: true };

type PickOptions = Omit<vscode.QuickPickOptions, 'canPickMany'>;

export const pickOne = <Item extends vscode.QuickPickItem>(items: Item[], options: PickOptions) =>
  vscode.window.showQuickPick(items, { ...options, ...STAY_OPEN });

/** None when the user gives up. */
export const pickMany = async <Item extends vscode.QuickPickItem>(items: Item[], options: PickOptions) =>
  (await vscode.window.showQuickPick(items, { ...options, ...STAY_OPEN, canPickMany: true })) ?? [];

export const askText = (options: vscode.InputBoxOptions) => vscode.window.showInputBox({ ...options, ...STAY_OPEN });
