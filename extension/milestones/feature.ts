import * as vscode from 'vscode';
import type { Feature } from '../cairn';
import type { Repository } from '../repositories/repositories';
import type { Topic } from '../repositories/watcher';
import { buttonsFor, explain } from '../ui/advice';
import { Batch } from '../ui/batch';
import { logError, notify } from '../ui/notifications';
import { RepositoryTree } from '../ui/tree';
import type { ChosenBlocker } from './blockers';
import { historyRow } from './history-rows';
import { Readings } from './readings';
import { offRow, turnRow } from './turn-rows';

const VIEW = 'cairn.milestones';

/** Running the gates scans the files, and an agent changes them many times a second. */
const SETTLE_MS = 700;
const JUDGED: Topic[] = ['files', 'git', 'turns', 'evidence'];

/** The view exists only while some repository has milestones on. */
export const milestones: Feature = (cairn) => {
  const { core, repositories, log } = cairn;
  const readings = new Readings(core);
  const outdated = new Set<Repository>();
  let switchedOn: Repository[] = [];

  const tree = new RepositoryTree(cairn, {
    id: VIEW,
    async rows(_, repository) {
      if (!switchedOn.includes(repository)) return [offRow(repository)];
      const reading = await readings.turn(repository);
      const history = (limit: number) => readings.history(repository, reading.head, limit);
      return [turnRow(repository, reading), historyRow(cairn, repository, history)];
    },
  });
  const rejudge = new Batch(SETTLE_MS, async () => {
    for (const repository of [...outdated]) {
      outdated.delete(repository);
      if (!tree.view.visible) readings.forget(repository);
      if (!tree.view.visible || (await readings.renew(repository))) tree.refresh();
    }
  });
  const readModes = new Batch(0, async () => {
    const all = await repositories.list();
    const isOn = ({ root }: Repository) =>
      core.call('hasOptedIn', root).catch((error: unknown) => void logError(log, error));
    const modes = await Promise.all(all.map(isOn));
    switchedOn = all.filter((_, index) => modes[index]);
    for (const repository of all) readings.forget(repository);
    tree.refresh();
    await vscode.commands.executeCommand('setContext', `${VIEW}.on`, switchedOn.length > 0);
  });

  return [
    tree,
    rejudge,
    readModes,
    vscode.commands.registerCommand(`_${VIEW}.explain`, ({ repository, blocker }: ChosenBlocker) =>
      notify('info', explain(blocker), ...buttonsFor(blocker, repository.root)),
    ),
    repositories.onDidChangeList(() => readModes.request()),
    repositories.onDidChange(({ repository, topics }) => {
      if (topics.has('settings')) readModes.request();
      if (!switchedOn.includes(repository) || !JUDGED.some((topic) => topics.has(topic))) return;
      outdated.add(repository);
      rejudge.request();
    }),
  ];
};
