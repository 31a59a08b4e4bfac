import * as vscode from 'vscode';
import type { Cairn, Feature } from '../cairn';
import { Batch } from '../ui/batch';

/** Sets `cairn.state`, by which the manifest chooses menus and welcome content. */
async function publishState({ repositories }: Cairn): Promise<void> {
  const found = (await repositories.list()).length > 0;
  const { code } = repositories.absence;
  const absence = ['no-git', 'no-repository', 'switched-off'].includes(code) ? code : 'failed';
  const state = !vscode.workspace.isTrusted ? 'restricted' : found ? 'ready' : absence;
  await vscode.commands.executeCommand('setContext', 'cairn.state', state);
}

export const repositories: Feature = (cairn) => {
  const discover = () => cairn.repositories.discover();
  // Git takes a moment to fill a new .git.
  const rediscover = new Batch(300, discover);
  const request = () => rediscover.request();
  const gitFolders = vscode.workspace.createFileSystemWatcher('**/.git', false, true, false);
  void discover();
  return [
    rediscover,
    gitFolders,
    gitFolders.onDidCreate(request),
    gitFolders.onDidDelete(request),
    vscode.workspace.onDidChangeWorkspaceFolders(discover),
    vscode.workspace.onDidGrantWorkspaceTrust(discover),
    cairn.repositories.onDidChangeList(() => publishState(cairn)),
  ];
};
