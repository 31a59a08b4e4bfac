import * as vscode from 'vscode';
import type { CommandTable } from '../ui/commands';
import type { PointRow } from './rows';

export const pointCommands: CommandTable = {
  'cairn.copyPointId': (_, row: PointRow) => vscode.env.clipboard.writeText(row.point.id),
};
