import * as vscode from 'vscode';
import type { Cairn } from '../cairn';
import { isPointTarget, type PointTarget } from '../points/choose';
import { chooseRepository, type Target } from '../repositories/choose';
import type { Repository } from '../repositories/repositories';
import { GraphPanel, VIEW_TYPE } from './panel';

/** A Point, and perhaps the line of one of its events and some text to highlight there. `beside` keeps the active editor in view. */
export type GraphTarget = PointTarget & { event?: number; find?: string; beside?: boolean };

/** The open graphs, by their repository's root. */
export const panels = new Map<string, GraphPanel>();

export function adopt(cairn: Cairn, repository: Repository, view: vscode.WebviewPanel): GraphPanel {
  const panel = new GraphPanel(cairn, repository, view);
  panels.set(repository.root, panel);
  view.onDidDispose(() => panels.delete(repository.root));
  return panel;
}

export async function showGraph(cairn: Cairn, target: Target | GraphTarget): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return;
  const wanted: GraphTarget | undefined = isPointTarget(target) ? target : undefined;
  const point = wanted && (await cairn.core.call('readPoint', repository.root, wanted.id));
  const title = (await cairn.repositories.list()).length > 1 ? `Cairn Graph (${repository.name})` : 'Cairn Graph';
  const open = panels.get(repository.root);
  const column = wanted?.beside ? vscode.ViewColumn.Beside : undefined;
  open?.show(column);
  const panel =
    open ??
    adopt(cairn, repository, vscode.window.createWebviewPanel(VIEW_TYPE, title, column ?? vscode.ViewColumn.Active));
  if (point) panel.select({ id: point.id, event: wanted.event, find: wanted.find, fromView: 'item' in wanted });
}
