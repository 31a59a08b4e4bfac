import * as vscode from 'vscode';
import { firstFew } from '../../core/platform/text';

const LISTED = 10;

/** A dialog does not scroll, so a list in it is cut short. */
export const listLines = (lines: string[]): string => firstFew(lines, LISTED).join('\n');

export const confirm = async (question: string, detail: string, button: string): Promise<boolean> =>
  (await vscode.window.showWarningMessage(question, { modal: true, detail }, button)) === button;
