import * as vscode from 'vscode';
import type { GraphTarget } from '../graph/panels';

/** Opens the reader at a Point's id or an event's full address. */
export function openReaderAt(root: string, address: string, { beside = false } = {}): Thenable<unknown> {
  const [id = '', line] = address.split(':');
  const target: GraphTarget = { root, id, event: line === undefined ? undefined : Number(line), beside };
  return vscode.commands.executeCommand('cairn.showGraph', target);
}
