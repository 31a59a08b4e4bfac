import * as vscode from 'vscode';
import * as z from 'zod/mini';
import type { Feature } from '../cairn';
import type { PointTarget } from '../points/choose';
import { VIEW_TYPE } from './panel';
import { adopt, panels } from './panels';
import { serveBlobs } from './reader-files';

const savedState = z.object({ root: z.string() });

export const graph: Feature = (cairn) => [
  // A click in the Points view. A graph that is in view takes it, and so stays in view.
  vscode.commands.registerCommand('_cairn.graph.selectOr', async (command: string, target: PointTarget) => {
    const panel = panels.get(target.root);
    if (panel?.visible) panel.select({ id: target.id, fromView: true });
    else await vscode.commands.executeCommand(command, target);
  }),
  serveBlobs(cairn),
  vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
    async deserializeWebviewPanel(view, state) {
      const wanted = savedState.safeParse(state).data?.root;
      const repository = (await cairn.repositories.list()).find(({ root }) => root === wanted);
      if (repository && !panels.has(repository.root)) adopt(cairn, repository, view);
      else view.dispose();
    },
  }),
  cairn.repositories.onDidChangeList(async () => {
    const open = await cairn.repositories.list();
    for (const [root, panel] of panels) if (!open.some((repository) => repository.root === root)) panel.dispose();
  }),
];
