import * as vscode from 'vscode';
import { agentName, connectedWith, describeLacks, shortAgentName } from '../../core/agents/profiles';
import type { Advice } from '../../core/platform/actions';
import { oneLine } from '../../core/platform/text';
import { describeUnrecorded, type Activity } from '../../core/recording/activity';
import type { Scope } from '../../core/setup/settings';
import type { Repository } from '../repositories/repositories';
import { explain } from '../ui/advice';
import { fullTime, shortTime } from '../ui/text';
import { buttonRows, type Row } from '../ui/tree';
import type { ResultOf } from '../worker/operations';

/** Something that runs Cairn's hooks. */
export interface Source extends Activity, Advice {
  /** An agent, or `git`. */
  source: string;
  name: string;
  installed: boolean;
  connected: boolean;
  scopes: Scope[];
  plugin?: boolean;
  problem: string | null;
}

export const SCOPE_NAMES: Record<Scope, string> = { user: 'for you', repo: 'for this repository' };

export const describeConnection = ({ scopes, plugin }: Source): string =>
  [...scopes.map((scope) => SCOPE_NAMES[scope]), ...(plugin ? ['by its plugin'] : [])].join(' and ');

export function sourcesOf({ agents, git }: ResultOf<'connections'>): Source[] {
  return [
    ...agents.map(({ agent, ...status }) => ({
      ...status,
      source: agent,
      name: connectedWith(agent).length > 0 ? shortAgentName(agent) : agentName(agent),
    })),
    { ...git, source: 'git', name: 'Git hook', installed: true, connected: git.installed, scopes: [] },
  ];
}

const isFailing = ({ connected, failure, recordedAt }: Source) =>
  connected && failure !== null && failure.at >= (recordedAt ?? '');

/** A problem with something that the user never connected is no cause for alarm. */
export const isTroubled = (source: Source): boolean =>
  isFailing(source) || (source.problem !== null && (source.connected || source.recordedAt !== null));

function describeState(source: Source): string {
  const { connected, installed, failure, recordedAt } = source;
  if (!connected) return installed ? 'Not connected' : 'Not installed';
  if (failure && isFailing(source))
    return `${failure.code === 'session-forgotten' ? 'Not recorded' : 'Failed'} ${shortTime(failure.at)}`;
  return recordedAt ? `Recorded ${shortTime(recordedAt)}` : 'Nothing recorded yet';
}

function iconOf(source: Source): vscode.ThemeIcon {
  if (isTroubled(source)) return new vscode.ThemeIcon('warning', new vscode.ThemeColor('list.warningForeground'));
  if (source.connected) return new vscode.ThemeIcon('pass', new vscode.ThemeColor('testing.iconPassed'));
  return new vscode.ThemeIcon('circle-large-outline', new vscode.ThemeColor('disabledForeground'));
}

function remarksOf({ problem, hint, next, failure }: Source) {
  const remarks = [];
  if (problem !== null) {
    const text = explain({ message: problem, hint, next });
    remarks.push({ icon: 'info', label: text, text });
  }
  if (failure) {
    const { at, event, message } = failure;
    const text = `Last failure, in the ${event} hook on ${fullTime(at)}: ${explain(failure)}`;
    remarks.push({ icon: 'error', label: message, description: shortTime(at), text });
  }
  return remarks;
}

/** The latest turn nearby that no repository could record. */
export function unrecordedRows(repository: Repository, { unrecorded }: ResultOf<'connections'>): Row[] {
  if (!unrecorded) return [];
  const text = describeUnrecorded(unrecorded);
  const item = {
    id: `${repository.root}:agents:unrecorded`,
    label: 'Not recorded',
    description: oneLine(text, 300),
    tooltip: text,
    iconPath: new vscode.ThemeIcon('info'),
  };
  return [{ repository, item }];
}

export function connectionRows(repository: Repository, sources: Source[]): (Row & Pick<Source, 'source'>)[] {
  const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  return sources.map((source) => {
    const { name, connected, recordedAt } = source;
    const remarks = remarksOf(source);
    const collapsibleState = remarks.length === 0 ? None : isTroubled(source) ? Expanded : Collapsed;
    // The editor remembers by id whether a row is open, and a new failure must open it.
    const id = `${repository.root}:agents:${source.source}:${collapsibleState}`;
    const where = describeConnection(source);
    const tooltip = [
      `${name} is ${connected ? `connected ${where}`.trim() : 'not connected'}.`,
      recordedAt ? `Last recorded on ${fullTime(recordedAt)}.` : 'It has recorded nothing in this worktree.',
      ...remarks.map(({ text }) => text),
      ...describeLacks(source.source),
    ].join('\n');
    const children = remarks.map(({ icon, label, description, text }) => ({
      repository,
      item: {
        id: `${id}:${icon}`,
        label: oneLine(label, 200),
        description,
        tooltip: text,
        iconPath: new vscode.ThemeIcon(icon),
      },
    }));
    const next = [...(source.next ?? []), ...(source.failure?.next ?? [])];
    const buttons = buttonRows(repository, id, { next });
    const contextValue = `source.${connected ? 'connected' : 'disconnected'}`;
    const description = describeState(source);
    return {
      repository,
      source: source.source,
      item: { id, label: name, description, tooltip, iconPath: iconOf(source), contextValue, collapsibleState },
      children: () => Promise.resolve([...children, ...buttons]),
    };
  });
}
