import path from 'node:path';
import * as vscode from 'vscode';
import { describeWhose } from '../../core/briefing/standing-notes';
import type { Evidence } from '../../core/evidence/runs';
import { requestOf } from '../../core/history/blame';
import { oneLine, plural, shortId, someOf } from '../../core/platform/text';
import { NOTE_ICONS } from '../../core/points/graph/model';
import { describeUsage } from '../../core/points/usage';
import type { LineRange, Review, ReviewedFile, ReviewedTurn } from '../../core/workflows/review';
import { describeRanges } from '../../core/workflows/review-text';
import { writerOf } from '../points/appearance';
import { fileUri, type Repository } from '../repositories/repositories';
import { readerTarget } from '../turns/why';
import { asCommand } from '../ui/advice';
import { fullTime } from '../ui/text';
import type { Row } from '../ui/tree';
import { OPEN_DIFF, type DiffTarget } from './diff';

/** A row whose id is unique among its siblings. */
type Node = Row['item'] & { nodes?: Node[]; check?: Evidence };

const icon = (name: string, colour?: string) =>
  new vscode.ThemeIcon(name, colour === undefined ? undefined : new vscode.ThemeColor(colour));

const group = (label: string, name: string, nodes: Node[], description?: string): Node[] =>
  nodes.length > 0 ? [{ id: label, label, description, iconPath: icon(name), nodes }] : [];

export function reviewRows(repository: Repository, review: Review): Row[] {
  const { root } = repository;
  const { files, turns, added, byAgents, usage } = review;
  const byPath = new Map(files.map((file) => [file.path, file]));
  const fileNodes = (name: string, ranges: LineRange[]) => {
    const file = byPath.get(name);
    return file ? [fileNode(repository, review, file, ranges)] : [];
  };
  const requests = turns.map((turn) => ({
    ...requestNode(root, turn),
    nodes: turn.files.flatMap(({ path: name, ranges }) => fileNodes(name, ranges)),
  }));
  const others = files.flatMap((file) => (file.others.length > 0 ? fileNodes(file.path, file.others) : []));
  const rest = files.flatMap((file) => (file.added === 0 ? fileNodes(file.path, []) : []));
  const tokens = usage.map((each) => ({ id: each.model, label: describeUsage([each]), iconPath: icon('hubot') }));
  const nodes = [
    summaryNode(review),
    ...requests,
    ...group('Written by No Agent', 'person', others, plural(added - byAgents, 'line')),
    ...group('Other Changes', 'diff', rest, plural(rest.length, 'file')),
    ...group('Decisions and Dead Ends', 'notebook', decisionNodes(root, review)),
    ...(files.length > 0 ? group('Checks', 'beaker', checkNodes(review)) : []),
    ...group('Tokens', 'dashboard', tokens),
  ];
  return nodes.map((node) => toRow(repository, root, node));
}

function toRow(repository: Repository, parent: string, { nodes, check, ...item }: Node): Row & Pick<Node, 'check'> {
  const id = `${parent}:${item.id}`;
  if (!nodes) return { repository, check, item: { ...item, id } };
  return {
    repository,
    item: { ...item, id, collapsibleState: vscode.TreeItemCollapsibleState.Expanded },
    children: () => Promise.resolve(nodes.map((node) => toRow(repository, id, node))),
  };
}

function summaryNode({ from, to, files, added, byAgents }: Review): Node {
  const label = files.length === 0 ? 'Nothing changed' : `Agents wrote ${byAgents} of ${plural(added, 'added line')}`;
  const description = `${from === null ? 'the start' : shortId(from)} to ${to === null ? 'the working tree' : shortId(to)}`;
  return { id: 'summary', label, description, tooltip: `${label}, from ${description}`, iconPath: icon('git-compare') };
}

const reading = (root: string, address: string) =>
  asCommand(['Open the Conversation', 'cairn.showGraph', readerTarget(root, address)]);

function requestNode(root: string, turn: ReviewedTurn): Node {
  const { address, point, lines, outcome, concurrent, createdAt } = turn;
  const tooltip = [
    `${writerOf(turn)} · ${fullTime(createdAt)}`,
    oneLine(requestOf(turn), 700),
    outcome !== null && `Outcome: ${oneLine(outcome, 400)}`,
    concurrent && 'Another Session may have written some of it.',
  ];
  return {
    id: address ?? point,
    label: oneLine(requestOf(turn), 120),
    description: `${plural(lines, 'line')} · ${writerOf(turn)}`,
    tooltip: tooltip.filter(Boolean).join('\n\n'),
    iconPath: icon('comment'),
    command: reading(root, address ?? point),
  };
}

function fileNode(repository: Repository, { to }: Review, file: ReviewedFile, ranges: LineRange[]): Node {
  const { path: name, before, after, from } = file;
  const target: DiffTarget = {
    root: repository.root,
    path: name,
    before,
    after,
    onDisk: to === null,
    lines: ranges[0],
  };
  const change = after === null ? 'deleted' : from === undefined ? 'no line added' : `renamed from ${from}`;
  const what = ranges.length > 0 ? describeRanges(ranges) : change;
  const { dir, base } = path.posix.parse(name);
  return {
    id: name,
    label: base,
    description: [dir, what].filter(Boolean).join(' · '),
    tooltip: `${name}: ${what}`,
    resourceUri: fileUri(repository, name),
    iconPath: vscode.ThemeIcon.File,
    command: asCommand(['Open Changes', OPEN_DIFF, target]),
  };
}

const decisionNodes = (root: string, { notes, dropped }: Review): Node[] => [
  ...notes.map((note) => ({
    id: note.address,
    label: oneLine(note.text, 120),
    description: describeWhose(note),
    tooltip: `${describeWhose(note)}: ${oneLine(note.text, 700)}`,
    iconPath: icon(NOTE_ICONS[note.kind]),
    command: reading(root, note.address),
  })),
  ...dropped.map(({ point, title, files }) => ({
    id: point,
    label: oneLine(title, 120),
    description: `nothing is left in ${someOf(files, 3)}`,
    iconPath: icon('discard'),
    command: reading(root, point),
  })),
];

function checkNodes({ checks }: Review): Node[] {
  if (checks.length === 0)
    return [{ id: 'none', label: 'None was seen on the final files', iconPath: icon('question') }];
  return checks.map((check) => {
    const { command, folder, exitCode, stale } = check;
    const result = exitCode === 0 ? 'passed' : `failed with exit code ${exitCode}`;
    const fresh = exitCode === 0 ? icon('pass', 'testing.iconPassed') : icon('error', 'testing.iconFailed');
    const description = [folder, stale ? `${result}, but not on the final files` : result].filter(Boolean).join(' · ');
    return {
      id: `${folder}:${command}`,
      label: oneLine(command, 120),
      description,
      tooltip: `${command}\n${description}`,
      iconPath: stale ? icon('history') : fresh,
      check,
      contextValue: exitCode === 0 ? undefined : 'failedCheck',
    };
  });
}
