import * as vscode from 'vscode';
import * as z from 'zod/mini';
import type { Cairn, Feature } from '../cairn';
import { isPointTarget, type PointTarget } from '../points/choose';
import { chooseRepository, type Target } from '../repositories/choose';
import type { Repository } from '../repositories/repositories';
import { registerCommands } from '../ui/commands';
import { comparePoints } from './compare';
import { GraphPanel, VIEW_TYPE } from './panel';
import { serveBlobs } from './reader-files';

/** A Point, and perhaps the line of one of its events and some text to highlight there. */
export type GraphTarget = PointTarget & { event?: number; find?: string };

const savedState = z.object({ root: z.string() });

export const graph: Feature = (cairn) => {
  const panels = new Map<string, GraphPanel>();

  const adopt = (repository: Repository, view: vscode.WebviewPanel) => {
    const panel = new GraphPanel(cairn, repository, view);
    panels.set(repository.root, panel);
    view.onDidDispose(() => panels.delete(repository.root));
    return panel;
  };

  const showGraph = async (_: Cairn, target: Target | GraphTarget) => {
    const repository = await chooseRepository(cairn, target);
    if (!repository) return;
    const wanted: GraphTarget | undefined = isPointTarget(target) ? target : undefined;
    const point = wanted && (await cairn.core.call('readPoint', repository.root, wanted.id));
    const title = (await cairn.repositories.list()).length > 1 ? `Cairn Graph (${repository.name})` : 'Cairn Graph';
    const open = panels.get(repository.root);
    open?.show();
    const panel =
      open ?? adopt(repository, vscode.window.createWebviewPanel(VIEW_TYPE, title, vscode.ViewColumn.Active));
    if (point) panel.select({ id: point.id, event: wanted.event, find: wanted.find });
  };

  return [
    ...registerCommands(cairn, { 'cairn.showGraph': showGraph, 'cairn.comparePoints': comparePoints }),
    // A click in the Points view. A graph that is in view takes it, and so stays in view.
    vscode.commands.registerCommand('_cairn.graph.selectOr', (command: string, target: PointTarget) => {
      const panel = panels.get(target.root);
      return panel?.visible ? panel.select({ id: target.id }) : vscode.commands.executeCommand(command, target);
    }),
    serveBlobs(cairn),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      async deserializeWebviewPanel(view, state) {
        const wanted = savedState.safeParse(state).data?.root;
        const repository = (await cairn.repositories.list()).find(({ root }) => root === wanted);
        if (repository && !panels.has(repository.root)) adopt(repository, view);
        else view.dispose();
      },
    }),
    cairn.repositories.onDidChangeList(async () => {
      const open = await cairn.repositories.list();
      for (const [root, panel] of panels) if (!open.some((repository) => repository.root === root)) panel.dispose();
    }),
  ];
};
