import type * as vscode from 'vscode';
import type { Installation } from '../../core/setup/launcher';

/** The CLI that this extension carries, run by the editor's own Node. */
export const thisInstallation = (context: vscode.ExtensionContext): Installation => ({
  node: process.execPath,
  cli: context.asAbsolutePath('dist/cli.js'),
  version: (context.extension.packageJSON as { version: string }).version,
});
