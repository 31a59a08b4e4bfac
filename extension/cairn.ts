import type * as vscode from 'vscode';
import type { Repositories } from './repositories/repositories';
import type { Core } from './worker/client';

/** What every feature is given. */
export interface Cairn {
  readonly context: vscode.ExtensionContext;
  readonly core: Core;
  readonly repositories: Repositories;
  readonly log: vscode.LogOutputChannel;
}

export interface Disposable {
  dispose(): unknown;
}

/** Starts a feature, and returns what must be disposed with it. */
export type Feature = (cairn: Cairn) => Disposable[];
