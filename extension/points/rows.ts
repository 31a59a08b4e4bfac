import * as vscode from 'vscode';
import { shortId } from '../../core/platform/text';
import type { Branch } from '../../core/points/branches';
import type { Point } from '../../core/points/log';
import type { Cairn } from '../cairn';
import type { Repository } from '../repositories/repositories';
import { fullTime, shortTime } from '../ui/text';
import type { Row } from '../ui/tree';

export interface BranchRow extends Row {
  branch: Branch;
}

export interface PointRow extends Row {
  point: Point;
}

/** `opens` is the command that a click on such a Point runs. */
const KINDS: Record<Point['kind'], { icon: string; name: string; opens?: string }> = {
  savepoint: { icon: 'bookmark', name: 'Savepoint', opens: 'cairn.openHandoff' },
  turn: { icon: 'comment', name: 'Turn' },
  stash: { icon: 'comment-discussion', name: 'Stash' },
  commit: { icon: 'git-commit', name: 'Commit' },
  link: { icon: 'link', name: 'Link' },
  join: { icon: 'git-merge', name: 'Join' },
  note: { icon: 'note', name: 'Note' },
  damaged: { icon: 'warning', name: 'Unreadable Point' },
};

export async function branchRows(cairn: Cairn, repository: Repository): Promise<Row[]> {
  const branches = await cairn.core.call('listBranches', repository.root);
  return branches.map((branch, index) => branchRow(cairn, repository, branch, index === 0));
}

function branchRow({ core }: Cairn, repository: Repository, branch: Branch, expanded: boolean): BranchRow {
  const id = `${repository.root}:${branch.name}`;
  const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  return {
    repository,
    branch,
    item: {
      id,
      label: branch.name,
      tooltip: `Point branch ${branch.name}, at ${shortId(branch.tip)}`,
      iconPath: new vscode.ThemeIcon('git-branch'),
      contextValue: 'branch',
      collapsibleState: expanded ? Expanded : Collapsed,
    },
    async children(limit) {
      const points = await core.call('logPoints', repository.root, { from: [branch.tip], limit });
      return points.map((point) => pointRow(repository, id, point));
    },
  };
}

function pointRow(repository: Repository, list: string, point: Point): PointRow {
  const { icon, name, opens } = KINDS[point.kind];
  return {
    repository,
    point,
    item: {
      // Branches share Points.
      id: `${list}:${point.id}`,
      label: point.title,
      description: shortTime(point.createdAt),
      tooltip: [point.title, `${name} ${shortId(point.id)}`, `${point.author}, ${fullTime(point.createdAt)}`].join(
        '\n',
      ),
      iconPath: new vscode.ThemeIcon(icon),
      contextValue: `point.${point.kind}`,
      command: opens ? { title: 'Open', command: opens, arguments: [{ repository, point }] } : undefined,
    },
  };
}
