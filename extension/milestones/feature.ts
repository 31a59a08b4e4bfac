import * as vscode from 'vscode';
import type { Milestone } from '../../core/milestones/history';
import type { Feature } from '../cairn';
import type { Repository } from '../repositories/repositories';
import type { Topic } from '../repositories/watcher';
import { Batch } from '../ui/batch';
import { registerCommands } from '../ui/commands';
import { logError } from '../ui/notifications';
import { RepositoryTree } from '../ui/tree';
import { milestoneCommands } from './commands';
import { historyRow } from './history-rows';
import { offRow, turnRow } from './turn-rows';

const VIEW = 'cairn.milestones';

/** Running the gates scans the files, and an agent changes them many times a second. */
const SETTLE_MS = 1000;
const JUDGED: Topic[] = ['files', 'git', 'evidence'];

/** The view exists only while some repository has milestones on. */
export const milestones: Feature = (cairn) => {
  const { core, repositories, log } = cairn;
  const switchedOn = new WeakSet<Repository>();
  // Finding milestones can walk the whole history, which an edit to a file does not change.
  let histories = new WeakMap<Repository, { limit: number; milestones: Milestone[] }>();

  const history = async (repository: Repository, limit: number) => {
    const cache = histories;
    const known = cache.get(repository);
    if (known?.limit === limit) return known.milestones;
    const found = await core.call('listMilestones', repository.root, limit);
    cache.set(repository, { limit, milestones: found });
    return found;
  };
  const tree = new RepositoryTree(cairn, {
    id: VIEW,
    follows: 'turns',
    rows: async (_, repository) =>
      switchedOn.has(repository)
        ? [await turnRow(cairn, repository), historyRow(cairn, repository, (limit) => history(repository, limit))]
        : [offRow(repository)],
  });
  const rejudge = new Batch(SETTLE_MS, () => tree.refresh());
  const readModes = new Batch(0, async () => {
    const all = await repositories.list();
    for (const repository of all) {
      const on = await core.call('hasOptedIn', repository.root).catch((error: unknown) => void logError(log, error));
      switchedOn[on ? 'add' : 'delete'](repository);
    }
    const anyOn = all.some((repository) => switchedOn.has(repository));
    await vscode.commands.executeCommand('setContext', `${VIEW}.on`, anyOn);
    tree.refresh();
  });

  return [
    tree,
    rejudge,
    readModes,
    repositories.onDidChangeList(() => readModes.request()),
    repositories.onDidChange(({ repository, topics }) => {
      if (topics.has('git')) histories = new WeakMap();
      if (topics.has('settings')) readModes.request();
      if (switchedOn.has(repository) && JUDGED.some((topic) => topics.has(topic))) rejudge.request();
    }),
    ...registerCommands(cairn, milestoneCommands),
  ];
};
