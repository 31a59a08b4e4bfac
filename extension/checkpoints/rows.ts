import path from 'node:path';
import * as vscode from 'vscode';
import type { ChangedPath } from '../../core/checkpoints/compare';
import type { ListedCheckpoint } from '../../core/checkpoints/find';
import { SKIP_REASONS } from '../../core/checkpoints/model';
import { plural, quotePath, shortId } from '../../core/platform/text';
import type { Cairn, Feature } from '../cairn';
import type { Repository } from '../repositories/repositories';
import { CHANGE_ICONS } from '../revisions';
import { fullTime, shortTime } from '../ui/text';
import { RepositoryTree, type Row } from '../ui/tree';

export const checkpoints: Feature = (cairn) => [
  new RepositoryTree(cairn, { id: 'cairn.checkpoints', follows: 'checkpoints', rows: checkpointRows }),
];

/** What a command needs of a Checkpoint's row. */
export interface ChosenCheckpoint {
  repository: Repository;
  checkpoint: ListedCheckpoint;
}

/** What a command needs of a file's row. */
export interface ChosenFile extends ChosenCheckpoint {
  /** Holds the Checkpoint's files. */
  tree: string;
  file: ChangedPath;
}

async function checkpointRows(cairn: Cairn, repository: Repository, limit: number): Promise<Row[]> {
  const checkpoints = await cairn.core.call('listWithRemoved', repository.root, limit);
  return checkpoints.map((checkpoint) => checkpointRow(cairn, { repository, checkpoint }));
}

function checkpointRow(cairn: Cairn, chosen: ChosenCheckpoint): Row & ChosenCheckpoint {
  const { repository, checkpoint } = chosen;
  // The stash list can hold one commit twice.
  const id = `${repository.root}:${checkpoint.id}:${nameOf(checkpoint)}`;
  const tooltip = [
    checkpoint.description,
    `${nameOf(checkpoint)} (${shortId(checkpoint.id)})`,
    `${KINDS[checkpoint.kind].name}, ${fullTime(checkpoint.createdAt)}`,
  ];
  if (checkpoint.kind !== 'claudekit')
    tooltip.push(`${plural(checkpoint.changed, 'uncommitted file')} on ${checkpoint.branch ?? 'a detached HEAD'}`);
  return {
    ...chosen,
    item: {
      id,
      label: numberAndTime(checkpoint),
      description: checkpoint.description,
      tooltip: tooltip.join('\n'),
      iconPath: new vscode.ThemeIcon(KINDS[checkpoint.kind].icon),
      contextValue: `checkpoint.${checkpoint.kind}`,
      collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
    },
    children: () => contentRows(cairn, chosen, id),
  };
}

async function contentRows({ core }: Cairn, chosen: ChosenCheckpoint, list: string): Promise<Row[]> {
  const { repository, checkpoint } = chosen;
  const { tree, files, skipped } = await core.call('showCheckpoint', repository.root, checkpoint.id);
  const rows = [
    ...skipped.map(({ path: file, reason }) => ({
      repository,
      item: {
        id: `${list}/${file}`,
        label: quotePath(file),
        description: `left out: ${SKIP_REASONS[reason]}`,
        iconPath: new vscode.ThemeIcon('warning'),
      },
    })),
    ...files.map((file) => fileRow({ ...chosen, tree, file }, list)),
  ];
  if (rows.length > 0) return rows;
  return [{ repository, item: { id: `${list}:clean`, label: '', description: 'No uncommitted changes' } }];
}

function fileRow(chosen: ChosenFile, list: string): Row & ChosenFile {
  const { path: file, change } = chosen.file;
  const { dir, base } = path.posix.parse(file);
  return {
    ...chosen,
    item: {
      id: `${list}/${file}`,
      label: quotePath(base),
      description: quotePath(dir),
      tooltip: `${quotePath(file)}, ${change} since the commit before this Checkpoint`,
      accessibilityInformation: { label: `${file}, ${change}` },
      iconPath: new vscode.ThemeIcon(CHANGE_ICONS[change]),
      contextValue: 'checkpointFile',
      command: { title: 'Open Changes', command: 'cairn.openCheckpointChange', arguments: [chosen] },
    },
  };
}

export const KINDS: Record<ListedCheckpoint['kind'], { icon: string; name: string }> = {
  manual: { icon: 'device-camera', name: 'Made on request' },
  auto: { icon: 'history', name: 'Made automatically' },
  savepoint: { icon: 'bookmark', name: 'Made for a Savepoint' },
  safety: { icon: 'shield', name: 'Made before a restore' },
  claudekit: { icon: 'archive', name: 'Stashed by claudekit' },
};

export const nameOf = (checkpoint: ListedCheckpoint): string =>
  checkpoint.kind === 'claudekit'
    ? checkpoint.stash
    : `Checkpoint ${checkpoint.number}${checkpoint.removedWorktree ? ' of a removed worktree' : ''}`;

/** Leads a row, because a long description would push whatever follows it out of view. */
export function numberAndTime(checkpoint: ListedCheckpoint): string {
  const time = shortTime(checkpoint.createdAt);
  if (checkpoint.kind === 'claudekit') return `${checkpoint.stash} · ${time}`;
  return `${checkpoint.removedWorktree ? 'Removed worktree' : `#${checkpoint.number}`} · ${time}`;
}
