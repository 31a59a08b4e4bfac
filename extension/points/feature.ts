import * as vscode from 'vscode';
import type { Feature } from '../cairn';
import { chooseRepository } from '../repositories/choose';
import { SessionList } from '../sessions/list';
import { sessionRows } from '../sessions/rows';
import { logError, showError } from '../ui/notifications';
import { RepositoryTree } from '../ui/tree';
import { serveAgentBadges } from './appearance';
import type { PointTarget } from './choose';
import { closeReplacedPoints, servePointDocuments } from './document';
import { branchRows, isRowOf, listId, pointRowId } from './rows';

/** The view follows the graph only this far down a branch, since it must list every Point on the way. */
const FOLLOW_DEPTH = 500;

export const points: Feature = (cairn) => {
  // Made before the tree, so that it hears of a change first and the tree does not load what it knew.
  const sessions = new SessionList(
    cairn,
    () => tree.refresh(),
    () => tree.view.visible,
  );
  const tree: RepositoryTree = new RepositoryTree(cairn, {
    id: 'cairn.points',
    follows: 'points',
    canSelectMany: true,
    async rows(_, repository) {
      const branches = await branchRows(cairn, repository);
      // A first look at the transcripts can be slow. Only a view with nothing else to show waits for it.
      const found = branches.length > 0 ? sessions.known(repository) : await sessions.load(repository);
      return [...sessionRows(repository, found), ...branches];
    },
  });

  const reveal = async (target: PointTarget, depth = Infinity, signal?: AbortSignal) => {
    const repository = await chooseRepository(cairn, target);
    if (!repository) return;
    const { branch, position } = await cairn.core.call('locatePoint', repository.root, target.id);
    const list = listId(repository, branch);
    if (position < depth) await tree.reveal(repository, { list, id: pointRowId(list, target.id), position }, signal);
  };
  const follow = async (target: PointTarget, signal: AbortSignal) => {
    if (!tree.view.visible || (await tree.selectOnShow((row) => isRowOf(row, target), signal))) return;
    await reveal(target, FOLLOW_DEPTH, signal);
  };

  return [
    sessions,
    tree,
    tree.view.onDidChangeVisibility(({ visible }) => visible && sessions.lookAgain()),
    servePointDocuments(cairn),
    cairn.repositories.onDidChange(({ repository, topics }) => {
      if (!topics.has('points')) return;
      closeReplacedPoints(cairn, repository.root).catch((error: unknown) => logError(cairn.log, error));
    }),
    serveAgentBadges(),
    vscode.commands.registerCommand('_cairn.points.reveal', (target: PointTarget) =>
      reveal(target).catch((error: unknown) => showError(cairn.log, error)),
    ),
    vscode.commands.registerCommand('_cairn.points.follow', (target: PointTarget, signal: AbortSignal) =>
      follow(target, signal).catch((error: unknown) => logError(cairn.log, error)),
    ),
  ];
};
