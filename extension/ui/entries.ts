import * as vscode from 'vscode';
import { oneLine } from '../../core/platform/text';
import { literal } from './text';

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
