import path from 'node:path';
import * as vscode from 'vscode';
import { launcherFolder, updateLauncher } from '../../core/setup/launcher';
import type { Cairn, Feature } from '../cairn';
import { registerCommands } from '../ui/commands';
import { explain, logError, notify, SHOW_LOG } from '../ui/notifications';
import { launcherCommands } from './commands';
import { thisInstallation } from './installation';

/** An upgrade moves the extension's folder, so every activation points the launcher at it again. */
async function offerCli({ context, log }: Cairn): Promise<void> {
  const variables = context.environmentVariableCollection;
  if (!vscode.workspace.isTrusted) {
    variables.clear();
    return;
  }
  variables.description = 'Puts the `cairn` command on the PATH';
  // A login shell's profile may set the PATH anew, and shell integration runs after it.
  const moments = { applyAtProcessCreation: true, applyAtShellIntegration: true };
  variables.prepend('PATH', launcherFolder() + path.delimiter, moments);
  try {
    await updateLauncher(thisInstallation(context));
  } catch (error) {
    notify('warning', `Hooks and terminals may not find the cairn command. ${explain(logError(log, error))}`, SHOW_LOG);
  }
}

export const launcher: Feature = (cairn) => {
  void offerCli(cairn);
  return [
    vscode.workspace.onDidGrantWorkspaceTrust(() => offerCli(cairn)),
    ...registerCommands(cairn, launcherCommands),
  ];
};
