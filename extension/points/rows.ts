import * as vscode from 'vscode';
import { agentName } from '../../core/agents/profiles';
import { plural, shortId } from '../../core/platform/text';
import type { Branch } from '../../core/points/branches';
import { sessionKey, type LogQuery } from '../../core/points/log';
import { describeUsage } from '../../core/points/usage';
import type { NextSession } from '../../core/recording/binding';
import type { RemoteBranch } from '../../core/sharing/remotes';
import { tipsOf, type Here, type ListedPoint, type TrackedBranch } from '../../core/workflows/overview';
import { viewItemOf } from '../../webview-ui/protocol';
import type { Cairn } from '../cairn';
import type { Repository } from '../repositories/repositories';
import { fullTime, shortTime } from '../ui/text';
import type { ListRows, Row } from '../ui/tree';
import { badgeUri, KINDS, summarize } from './appearance';
import type { PointTarget } from './choose';
import { notesRow } from './notes';

interface PointRow extends Row, PointTarget {
  /** For Save Session. */
  session?: string;
}

const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;

/** The id of a branch's row, or with no branch, of the row that holds the loose Points. */
export function listId({ root }: Repository, branch?: Branch | RemoteBranch): string {
  if (!branch) return `${root}:loose`;
  return 'remote' in branch ? `${root}:remote:${branch.remote}/${branch.name}` : `${root}:branch:${branch.name}`;
}

/** Branches share Points, so a Point can have a row in each. */
export const pointRowId = (list: string, point: string): string => `${list}:${point}`;

export const isRowOf = ({ repository, item }: Row, { root, id }: PointTarget): boolean =>
  repository.root === root && item.id.endsWith(pointRowId('', id));

export async function branchRows(cairn: Cairn, repository: Repository): Promise<Row[]> {
  const here = await cairn.core.call('readHere', repository.root);
  const [overview, next, notes] = await Promise.all([
    cairn.core.call('branchOverview', repository.root),
    cairn.core.call('nextSession', repository.root),
    cairn.core.call('listNotes', repository.root),
  ]);
  const hasWork = here.sessions.length > 0;
  return [
    ...(next ? [nextSessionRow(repository, next)] : []),
    ...(hasWork ? [workRow(cairn, repository, here)] : []),
    ...(notes.length > 0 ? [notesRow(repository, notes)] : []),
    ...overview.local.map((branch) => localRow(cairn, repository, branch, here)),
    ...overview.remote.map((branch) => remoteRow(cairn, repository, branch)),
    ...(overview.loose ? [looseRow(cairn, repository, tipsOf(overview), hasWork)] : []),
  ];
}

function nextSessionRow(repository: Repository, { points, branch, at }: NextSession): Row {
  const { root } = repository;
  const where = branch === null ? 'without a branch' : `on ${branch}`;
  const from = points.map(({ id, title }) => `From ${shortId(id)}: ${title}`);
  return {
    repository,
    item: {
      id: `${root}:next`,
      label: 'Next Session',
      description: `continues ${where}`,
      tooltip: [`The next Session that starts here continues ${where}`, ...from, `Chosen ${fullTime(at)}`].join('\n'),
      iconPath: new vscode.ThemeIcon('debug-continue'),
      contextValue: 'nextSession',
      command: points[0] && { title: 'Show', command: '_cairn.points.reveal', arguments: [{ root, id: points[0].id }] },
    },
  };
}

/** The Sessions of this Git branch, with the turns of the newest on show. A Session of one Point is that Point's row. */
function workRow(cairn: Cairn, repository: Repository, { gitBranch, sessions, unpushed }: Here): Row {
  const id = `${repository.root}:work:${gitBranch ?? ''}`;
  const waiting = unpushed === null ? 0 : unpushed + sessions.reduce((sum, { loose }) => sum + loose, 0);
  const sessionRow = (
    { key, agent, id: name, title, tip, updatedAt, usage }: Here['sessions'][number],
    at: number,
  ): PointRow => {
    const list = `${id}:${key}`;
    return {
      repository,
      root: repository.root,
      id: tip,
      session: key,
      item: {
        id: list,
        label: title,
        description: `${agentName(agent)} · ${shortTime(updatedAt)}`,
        tooltip: [title, `${agentName(agent)} Session ${name}`, describeUsage(usage), fullTime(updatedAt)]
          .filter(Boolean)
          .join('\n'),
        iconPath: new vscode.ThemeIcon('comment-discussion'),
        contextValue: 'point.session',
        collapsibleState: at === 0 ? Expanded : Collapsed,
      },
      children: pointRows(cairn, repository, list, { from: [tip], only: { sessions: [key] } }),
    };
  };
  const rows: ListRows = async (limit) => {
    const shown = sessions.slice(0, limit);
    const lone = shown.filter(({ size }) => size === 1);
    const query = { from: lone.map(({ tip }) => tip), only: { sessions: lone.map(({ key }) => key) } };
    const points = lone.length > 0 ? await cairn.core.call('listPoints', repository.root, query) : [];
    return shown.map((session, at) => {
      const point = points.find((each) => each.id === session.tip);
      return point ? pointRow(repository, `${id}:${session.key}`, point) : sessionRow(session, at);
    });
  };
  return {
    repository,
    item: {
      id,
      label: gitBranch === null ? 'Work here' : `Work on ${gitBranch}`,
      description: waiting > 0 ? `${plural(waiting, 'Point')} not pushed` : undefined,
      tooltip: `${plural(sessions.length, 'Session')} of this Git branch`,
      iconPath: new vscode.ThemeIcon('target'),
      contextValue: 'work',
      collapsibleState: Expanded,
    },
    children: rows,
  };
}

function localRow(cairn: Cairn, repository: Repository, branch: TrackedBranch, here: Here): Row & PointTarget {
  const { name, tip, upstream } = branch;
  const id = listId(repository, branch);
  const standing = upstream
    ? `${plural(upstream.ahead, 'Point')} ahead of ${upstream.remote}/${name}, and ${upstream.behind} behind`
    : 'Not pushed';
  const apart = upstream && upstream.ahead + upstream.behind > 0 ? `${upstream.behind}↓ ${upstream.ahead}↑` : undefined;
  return {
    repository,
    root: repository.root,
    id: tip,
    branch: name,
    item: {
      id,
      label: name,
      description: upstream ? apart : here.unpushed === null ? undefined : 'not pushed',
      tooltip: `Point branch ${name}, at ${shortId(tip)}\n${standing}`,
      iconPath: new vscode.ThemeIcon('git-branch'),
      contextValue: 'branch',
      collapsibleState: name === here.branch ? Expanded : Collapsed,
    },
    children: pointRows(cairn, repository, id, { from: [tip] }),
  };
}

function remoteRow(cairn: Cairn, repository: Repository, branch: RemoteBranch): Row & PointTarget & { remote: string } {
  const { remote, name, tip, local } = branch;
  const id = listId(repository, branch);
  const apart = [local?.behind && `${local.behind} ahead`, local?.ahead && `${local.ahead} behind`].filter(Boolean);
  return {
    repository,
    root: repository.root,
    id: tip,
    remote,
    item: {
      id,
      label: `${remote}/${name}`,
      description: apart.join(', '),
      tooltip: `${name} on ${remote} as last fetched or pushed, at ${shortId(tip)}`,
      iconPath: new vscode.ThemeIcon('cloud'),
      contextValue: 'remoteBranch',
      collapsibleState: Collapsed,
    },
    children: pointRows(cairn, repository, id, { from: [tip] }),
  };
}

function looseRow(cairn: Cairn, repository: Repository, tips: string[], hasWork: boolean): Row {
  const id = listId(repository);
  return {
    repository,
    item: {
      id,
      label: 'Loose Points',
      tooltip: "Points that no branch has. A turn joins its Session's branch when the Session is next saved.",
      iconPath: new vscode.ThemeIcon('circle-slash'),
      collapsibleState: tips.length > 0 || hasWork ? Collapsed : Expanded,
    },
    children: pointRows(cairn, repository, id, { not: tips }),
  };
}

function pointRows({ core }: Cairn, repository: Repository, list: string, query: LogQuery): ListRows {
  return async (limit) =>
    (await core.call('listPoints', repository.root, { ...query, limit })).map((point) =>
      pointRow(repository, list, point),
    );
}

function pointRow(repository: Repository, list: string, point: ListedPoint): PointRow {
  const target = { root: repository.root, id: point.id };
  const open = point.kind === 'savepoint' ? 'cairn.openHandoff' : 'cairn.openPoint';
  const command = {
    title: 'Open',
    command: '_cairn.graph.selectOr',
    arguments: [open, { ...target, preserveFocus: true }],
  };
  return {
    ...target,
    repository,
    session: sessionKey(point),
    item: {
      id: pointRowId(list, point.id),
      label: point.title,
      description: summarize(point),
      tooltip: tooltip(point),
      resourceUri: point.manifest?.source ? badgeUri(point.manifest.source.agent) : undefined,
      iconPath: new vscode.ThemeIcon(
        point.undone ? 'discard' : KINDS[point.kind === 'stash' && point.parents.length > 1 ? 'join' : point.kind].icon,
      ),
      contextValue: viewItemOf(point.kind, sessionKey(point)),
      command: point.manifest && command,
    },
  };
}

function tooltip({ id, title, kind, author, createdAt, manifest, link, undone }: ListedPoint): string {
  return [
    title,
    `${KINDS[kind].name} ${shortId(id)}${manifest?.events ? `, ${plural(manifest.events, 'event')}` : ''}`,
    manifest?.source && `${agentName(manifest.source.agent)} Session ${manifest.source.session}`,
    describeUsage(manifest?.usage),
    undone && `Its changes were ${undone}`,
    link && `Commit ${shortId(link.commit)}${link.linked ? '' : ', which no branch or tag here has'}`,
    `${author}, ${fullTime(createdAt)}`,
  ]
    .filter(Boolean)
    .join('\n');
}
