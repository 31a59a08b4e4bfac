import * as vscode from 'vscode';
import { agentName } from '../../core/agents/profiles';
import {
  describeUnrepeated,
  MODE_MEANINGS,
  type Blocker,
  type FileLine,
  type MilestoneStatus,
} from '../../core/milestones/model';
import { oneLine, plural, quotePath, shortId } from '../../core/platform/text';
import type { Repository } from '../repositories/repositories';
import { advise, asCommand } from '../ui/advice';
import { buttonRows, type Row } from '../ui/tree';
import { titleOf, type ChosenBlocker } from './blockers';
import { fileItem, type ChangedFile } from './history-rows';
import type { Reading } from './readings';

const { Expanded } = vscode.TreeItemCollapsibleState;

const icon = (name: string, color?: string) =>
  new vscode.ThemeIcon(name, color === undefined ? undefined : new vscode.ThemeColor(color));

const VERDICTS = {
  ready: { label: 'Ready to commit', iconPath: icon('pass', 'testing.iconPassed') },
  doubtful: { label: 'Last test run failed', iconPath: icon('warning', 'list.warningForeground') },
  blocked: { label: 'Not ready', iconPath: icon('circle-slash') },
};

export function offRow(repository: Repository): Row {
  const command = { title: 'Choose Mode', command: 'cairn.chooseMilestoneMode', arguments: [{ repository }] };
  const item = { id: `${repository.root}:off`, label: 'Milestones are off', iconPath: icon('circle-slash'), command };
  return { repository, item };
}

/** Blockers that only say that there is nothing to judge. After a commit, `head-moved` is no news either. */
export const isIdle = ({ blockers, session }: MilestoneStatus): boolean =>
  !blockers.some(({ code }) => code === 'mode-off' || code === 'invalid-policy') &&
  (session === null || blockers.some(({ code }) => code === 'no-changes'));

/** Whether the worktree's latest turn can be committed, above its files or what blocks it. */
export function turnRow(repository: Repository, status: Reading): Row {
  const { ready, mode, paths, blockers, session, underWay, unrepeated } = status;
  const id = `${repository.root}:turn`;
  const tooltip = [
    session ? `The latest turn of ${agentName(session.agent)} ${shortId(session.id)}.` : 'No turn has begun here.',
    `Mode: ${mode}. ${MODE_MEANINGS[mode]}`,
  ].join('\n');
  const working = underWay ? ['turn under way'] : [];
  if (isIdle(status)) {
    const label = session ? 'Nothing to commit' : "Waiting for an agent's turn";
    const description = [...working, `${mode} mode`].join(' · ');
    return { repository, item: { id: `${id}:idle`, label, description, tooltip, iconPath: icon('circle-large') } };
  }
  const count = ready ? plural(paths.length, 'file') : plural(blockers.length, 'blocker');
  return {
    repository,
    item: {
      id,
      ...(!ready ? VERDICTS.blocked : unrepeated.length > 0 ? VERDICTS.doubtful : VERDICTS.ready),
      description: [count, ...working].join(' · '),
      tooltip,
      contextValue: ready ? 'turn.ready' : 'turn.blocked',
      collapsibleState: Expanded,
    },
    children: (limit) =>
      Promise.resolve([
        ...blockers.map((blocker, index) => blockerRow({ repository, blocker }, `${id}:${blocker.code}:${index}`)),
        ...remarks(status).map((item, index) => ({ repository, item: { ...item, id: `${id}:remark:${index}` } })),
        ...status.files.slice(0, limit).map((file) => fileRow(repository, file, id)),
      ]),
  };
}

const remarks = ({ validation, unrepeated, notes }: MilestoneStatus) => [
  ...unrepeated.map((run) => ({
    label: oneLine(run.command, 200),
    description: 'failed, not repeated',
    tooltip: describeUnrepeated(run),
    iconPath: icon('beaker', 'list.warningForeground'),
  })),
  ...validation
    .filter(({ exitCode }) => exitCode === 0)
    .map(({ command, folder }) => ({
      label: command,
      description: `passed${folder && ` in ${folder}`}`,
      iconPath: icon('beaker'),
    })),
  ...notes
    .filter((note) => !unrepeated.map(describeUnrepeated).includes(note))
    .map((note) => ({ label: note, iconPath: icon('info') })),
];

function fileRow(repository: Repository, file: ChangedFile, list: string): Row {
  const command = { title: 'Open Changes', command: 'cairn.reviewTurn', arguments: [{ repository, file }] };
  return { repository, item: { ...fileItem(list, file), command } };
}

const nameOf = ({ path, line }: FileLine) => `${quotePath(path)}${line ? `:${line}` : ''}`;

const jumpTo = (chosen: ChosenBlocker) => ({
  title: 'Go to Blocker',
  command: 'cairn.goToBlocker',
  arguments: [chosen],
});

const explanation = (blocker: Blocker, details: (string | undefined)[]) =>
  [blocker.message, ...details, advise(blocker)].filter(Boolean).join('\n');

/** A row does not wrap, so a click shows what the side bar cuts off. */
function adviceRows({ repository, blocker }: ChosenBlocker, id: string): Row[] {
  const label = advise(blocker);
  const command = asCommand(['Show in Full', '_cairn.milestones.explain', { repository, blocker }]);
  const item = { id: `${id}:advice`, label, tooltip: label, iconPath: icon('lightbulb'), command };
  return [...(label ? [{ repository, item }] : []), ...buttonRows(repository, id, blocker)];
}

function blockerRow(chosen: ChosenBlocker, id: string): Row {
  const { repository, blocker } = chosen;
  const { places, message } = blocker;
  const only = places.length === 1 ? places[0] : undefined;
  const placeRow = (place: FileLine, index: number): Row => ({
    repository,
    item: {
      id: `${id}:${index}`,
      label: nameOf(place),
      description: place.detail,
      tooltip: explanation(blocker, [nameOf(place), place.detail]),
      command: jumpTo({ ...chosen, place }),
    },
  });
  return {
    repository,
    item: {
      id,
      label: titleOf(blocker),
      description: only ? nameOf(only) : places.length > 0 ? plural(places.length, 'place') : message,
      tooltip: explanation(blocker, only ? [nameOf(only), only.detail] : []),
      iconPath: icon('error', 'list.errorForeground'),
      command: jumpTo(chosen),
      collapsibleState: Expanded,
    },
    children: () => Promise.resolve([...adviceRows(chosen, id), ...(only ? [] : places.map(placeRow))]),
  };
}
