import * as vscode from 'vscode';
import type { Checkpoint, CheckpointKind } from '../../core/checkpoints/model';
import { plural, shortId } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import type { Repository } from '../repositories/repositories';
import { fullTime, shortTime } from '../ui/text';
import type { Row } from '../ui/tree';

export interface CheckpointRow extends Row {
  checkpoint: Checkpoint;
}

const KINDS: Record<CheckpointKind, { icon: string; name: string }> = {
  manual: { icon: 'device-camera', name: 'Made on request' },
  auto: { icon: 'history', name: 'Made automatically' },
  savepoint: { icon: 'bookmark', name: 'Made for a Savepoint' },
  safety: { icon: 'shield', name: 'Made before a restore' },
};

export async function checkpointRows({ core }: Cairn, repository: Repository, limit: number): Promise<Row[]> {
  const checkpoints = await core.call('listCheckpoints', repository.root, { limit });
  return checkpoints.map((checkpoint) => checkpointRow(repository, checkpoint));
}

function checkpointRow(repository: Repository, checkpoint: Checkpoint): CheckpointRow {
  const { id, number, kind, description, createdAt, branch, changed } = checkpoint;
  const tooltip = [
    description,
    `Checkpoint ${number} (${shortId(id)})`,
    `${KINDS[kind].name}, ${fullTime(createdAt)}`,
    `${plural(changed, 'uncommitted file')} on ${branch ?? 'a detached HEAD'}`,
  ];
  return {
    repository,
    checkpoint,
    item: {
      id: `${repository.root}:${id}`,
      label: description,
      description: `#${number} · ${shortTime(createdAt)}`,
      tooltip: tooltip.join('\n'),
      iconPath: new vscode.ThemeIcon(KINDS[kind].icon),
      contextValue: `checkpoint.${kind}`,
    },
  };
}
