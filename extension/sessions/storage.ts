import * as vscode from 'vscode';
import type { Cairn } from '../cairn';

/** Where this editor keeps its own chats. `storageUri` is `workspaceStorage/<workspace>/<extension>`. */
export const workspaceStorage = ({ context: { storageUri } }: Cairn): string[] =>
  storageUri ? [vscode.Uri.joinPath(storageUri, '..', '..').fsPath] : [];
