import * as vscode from 'vscode';
import type { Feature } from '../cairn';
import type { Repository } from '../repositories/repositories';
import { logError } from '../ui/notifications';
import { RepositoryTree } from '../ui/tree';
import { tickConnectStep } from '../walkthrough';
import { offerMcpServer } from './mcp';
import { serveSetupPreviews } from './preview';
import { connectionRows, isTroubled, sourcesOf, unrecordedRows } from './rows';

export const agents: Feature = (cairn) => {
  const troubled = new Map<string, string[]>();
  let ticked: Promise<void> | undefined;
  const load = async (repository: Repository) => {
    const connections = await cairn.core.call('connections', repository.root);
    const sources = sourcesOf(connections);
    troubled.set(
      repository.root,
      sources.filter(isTroubled).map(({ name }) => name),
    );
    if (sources.some(({ source, connected }) => connected && source !== 'git'))
      await (ticked ??= tickConnectStep(cairn));
    await showBadge();
    return [...connectionRows(repository, sources), ...unrecordedRows(repository, connections)];
  };
  const showBadge = async () => {
    const names = (await cairn.repositories.list()).flatMap(({ root }) => troubled.get(root) ?? []);
    const tooltip = `Not recording as it should: ${[...new Set(names)].join(', ')}`;
    tree.view.badge = names.length > 0 ? { value: names.length, tooltip } : undefined;
  };
  const tree: RepositoryTree = new RepositoryTree(cairn, {
    id: 'cairn.agents',
    follows: 'agents',
    rows: (_, repository) => load(repository),
  });
  // A hook cannot speak up, so the badge does, even while the view is hidden.
  const checkHidden = (repositories: Repository[]) =>
    Promise.all(tree.view.visible ? [] : repositories.map(load))
      .then(showBadge)
      .catch((error: unknown) => logError(cairn.log, error));

  return [
    tree,
    cairn.repositories.onDidChangeList(async () => checkHidden(await cairn.repositories.list())),
    cairn.repositories.onDidChange(({ repository, topics }) => topics.has('agents') && checkHidden([repository])),
    // Agents' settings lie in folders that they write to all the time, so those are read again instead of watched.
    tree.view.onDidChangeVisibility(({ visible }) => visible || tree.refresh()),
    onWindowFocus(() => tree.refresh()),
    vscode.window.onDidEndTerminalShellExecution(() => tree.refresh()),
    vscode.commands.registerCommand('_cairn.agents.refresh', async () => {
      tree.refresh();
      await checkHidden(await cairn.repositories.list());
    }),
    serveSetupPreviews(),
    ...offerMcpServer(cairn),
  ];
};

/** The window's state also changes when its user pauses, which is no reason to load anything. */
function onWindowFocus(listener: () => void): vscode.Disposable {
  let wasFocused = vscode.window.state.focused;
  return vscode.window.onDidChangeWindowState(({ focused }) => {
    if (focused && !wasFocused) listener();
    wasFocused = focused;
  });
}
