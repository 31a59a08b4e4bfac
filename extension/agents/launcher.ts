import path from 'node:path';
import * as vscode from 'vscode';
import { hasCode, toCairnError } from '../../core/platform/errors';
import { terminalPathMoments, thisSystem } from '../../core/platform/system';
import { launcherFolder, updateLauncher, type Installation } from '../../core/setup/launcher';
import type { Cairn, Feature } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { explain, SHOW_LOG } from '../ui/advice';
import { logError, notify } from '../ui/notifications';
import { confirm } from '../ui/questions';

/** An upgrade moves the extension's folder, so every activation points the launcher at it again. */
export async function offerCli({ context, core, log }: Cairn): Promise<void> {
  const variables = context.environmentVariableCollection;
  if (!vscode.workspace.isTrusted || core.isOff) {
    variables.clear();
    return;
  }
  variables.description = 'Puts the `cairn` command on the PATH';
  variables.prepend('PATH', launcherFolder() + path.delimiter, terminalPathMoments(thisSystem()));
  try {
    await updateLauncher(thisInstallation(context));
  } catch (error) {
    notify('warning', `Hooks and terminals may not find the cairn command. ${explain(logError(log, error))}`, SHOW_LOG);
  }
}

export const launcher: Feature = (cairn) => {
  void offerCli(cairn);
  return [vscode.workspace.onDidGrantWorkspaceTrust(() => offerCli(cairn))];
};

/** The CLI that this extension carries, run by the editor's own Node. */
export const thisInstallation = (context: vscode.ExtensionContext): Installation => ({
  node: process.execPath,
  cli: context.asAbsolutePath('dist/cli.js'),
  version: (context.extension.packageJSON as { version: string }).version,
});

export async function installGitHooks(cairn: Cairn, target: Target): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return;
  const install = (shared: boolean) =>
    cairn.core.call('installGitHooks', repository.root, thisInstallation(cairn.context), { shared });
  try {
    await install(false);
  } catch (error) {
    if (!hasCode(error, 'shared-hooks')) throw error;
    const detail = `${toCairnError(error).message}\n\nCairn's lines do nothing for someone without Cairn.`;
    if (!(await confirm("Add Cairn's lines to the shared hooks?", detail, 'Add'))) return;
    await install(true);
  }
  notify('info', `Git hooks installed in ${repository.name}. A commit that a Session worked on now gets a Point.`);
}

export async function uninstallGitHooks(cairn: Cairn, target: Target): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return;
  await cairn.core.call('uninstallGitHooks', repository.root);
  notify('info', `Commits in ${repository.name} no longer get Points.`);
}
