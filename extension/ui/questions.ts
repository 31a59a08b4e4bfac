import * as vscode from 'vscode';
import { toCairnError } from '../../core/platform/errors';
import { firstFew, oneLine } from '../../core/platform/text';
import { explain } from './advice';
import { literal } from './text';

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

/** For `validateInput`: why a check of what was typed refuses it, if it does. */
export const objection = (check: Promise<unknown>): Promise<string | undefined> =>
  check.then(
    () => undefined,
    (error: unknown) => literal(explain(toCairnError(error))),
  );

/** A row of a report that is shown as a quick pick. */
export interface Entry extends vscode.QuickPickItem {
  choose?: () => unknown;
}

export function entry(icon: string, label: string, description: string, choose?: Entry['choose']): Entry {
  const shown = (text: string) => literal(oneLine(text, 300));
  return { iconPath: new vscode.ThemeIcon(icon), label: shown(label), description: shown(description), choose };
}

export const section = (label: string, entries: Entry[]): Entry[] =>
  entries.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...entries] : [];

const LISTED = 10;

/** A dialog does not scroll, so a list in it is cut short. */
export const listLines = (lines: string[]): string => firstFew(lines, LISTED).join('\n');

export const confirm = async (question: string, detail: string, button: string): Promise<boolean> =>
  (await vscode.window.showWarningMessage(question, { modal: true, detail }, button)) === button;
