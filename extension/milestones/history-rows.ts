import path from 'node:path';
import * as vscode from 'vscode';
import type { ChangeKind } from '../../core/git/diff';
import type { Milestone } from '../../core/milestones/history';
import { oneLine, quotePath, shortId } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import type { Repository } from '../repositories/repositories';
import { CHANGE_ICONS } from '../revisions';
import { fullTime, shortTime } from '../ui/text';
import type { Row } from '../ui/tree';

/** What a command needs of a milestone's row, or of the row of one of its files. */
export interface ChosenMilestone {
  repository: Repository;
  milestone: Milestone;
  file?: ChangedFile;
}

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

export function historyRow(cairn: Cairn, repository: Repository, list: (limit: number) => Promise<Milestone[]>): Row {
  const id = `${repository.root}:history`;
  return {
    repository,
    item: { id, label: 'Committed', iconPath: new vscode.ThemeIcon('milestone'), collapsibleState: Expanded },
    children: async (limit) => {
      const rows = (await list(limit)).map((milestone) => milestoneRow(cairn, { repository, milestone }));
      if (rows.length > 0) return rows;
      return [{ repository, item: { id: `${id}:none`, label: '', description: 'None on this branch yet' } }];
    },
  };
}

function milestoneRow({ core }: Cairn, chosen: ChosenMilestone): Row & ChosenMilestone {
  const { repository, milestone } = chosen;
  const { commit, subject, author, createdAt, session, validation } = milestone;
  const id = `${repository.root}:${commit}`;
  const tooltip = [
    subject,
    `${shortId(commit)} by ${author}, ${fullTime(createdAt)}`,
    `Session: ${session}`,
    ...validation.map((result) => `Tests: ${result}`),
  ];
  return {
    ...chosen,
    item: {
      id,
      label: oneLine(subject, 200),
      description: shortTime(createdAt),
      tooltip: tooltip.join('\n'),
      iconPath: new vscode.ThemeIcon('git-commit'),
      contextValue: 'milestone',
      collapsibleState: Collapsed,
    },
    children: async () => {
      const { files } = await core.call('showMilestone', repository.root, commit);
      return files.map((file) => ({
        ...chosen,
        file,
        item: {
          ...fileItem(id, file),
          contextValue: `milestoneFile.${file.change}`,
          command: { title: 'Open Changes', command: 'cairn.showMilestone', arguments: [{ ...chosen, file }] },
        },
      }));
    },
  };
}

export interface ChangedFile {
  path: string;
  change: ChangeKind;
}

export function fileItem(list: string, { path: file, change }: ChangedFile): Row['item'] {
  const { dir, base } = path.posix.parse(file);
  return {
    id: `${list}/${file}`,
    label: quotePath(base),
    description: quotePath(dir),
    tooltip: `${quotePath(file)}, ${change}`,
    accessibilityInformation: { label: `${file}, ${change}` },
    iconPath: new vscode.ThemeIcon(CHANGE_ICONS[change]),
  };
}
