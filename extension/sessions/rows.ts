import * as vscode from 'vscode';
import { agentName } from '../../core/agents/profiles';
import { plural } from '../../core/platform/text';
import type { ListedSession } from '../../core/recording/unsaved';
import type { Repository } from '../repositories/repositories';
import { fullTime, shortTime } from '../ui/text';
import type { Row } from '../ui/tree';
import type { FoundSessions } from './list';

export interface SessionTarget {
  root: string;
  /** `AGENT/ID` */
  session: string;
}

export const keyOf = ({ agent, id }: ListedSession): string => `${agent}/${id}`;

export const titleOf = ({ title }: ListedSession): string => title || 'Untitled Session';

export const summarize = ({ agent, unsavedEvents, updatedAt }: ListedSession): string =>
  [agentName(agent), unsavedEvents > 0 ? plural(unsavedEvents, 'new event') : 'Saved', shortTime(updatedAt)].join(
    ' · ',
  );

/** One row that holds the unsaved Sessions and what could not be read, or none. */
export function sessionRows(repository: Repository, { unsaved, warnings }: FoundSessions): Row[] {
  if (unsaved.length + warnings.length === 0) return [];
  const id = `${repository.root}:sessions`;
  const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  const item = {
    id,
    label: 'Unsaved Sessions',
    description: [unsaved.length, warnings.length && plural(warnings.length, 'warning')].filter(Boolean).join(', '),
    iconPath: new vscode.ThemeIcon('inbox'),
    contextValue: 'unsavedSessions',
    // A month of Sessions would push the branches out of sight.
    collapsibleState: unsaved.length > 5 ? Collapsed : Expanded,
  };
  const warningRow = (label: string, index: number): Row => ({
    repository,
    item: { id: `${id}:${index}`, label, tooltip: label, iconPath: new vscode.ThemeIcon('warning') },
  });
  const rows = () => [...warnings.map(warningRow), ...unsaved.map((session) => sessionRow(repository, id, session))];
  return [{ repository, item, children: () => Promise.resolve(rows()) }];
}

function sessionRow(repository: Repository, list: string, session: ListedSession): Row & SessionTarget {
  return {
    repository,
    root: repository.root,
    session: keyOf(session),
    item: {
      id: `${list}:${keyOf(session)}`,
      label: titleOf(session),
      description: summarize(session),
      tooltip: [
        titleOf(session),
        `${agentName(session.agent)} Session ${session.id}`,
        fullTime(session.updatedAt),
      ].join('\n'),
      iconPath: new vscode.ThemeIcon('comment-draft'),
      contextValue: 'session',
    },
  };
}
