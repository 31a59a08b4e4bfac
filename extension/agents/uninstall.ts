import { homedir } from 'node:os';
import { sep } from 'node:path';
import * as vscode from 'vscode';
import { isWithin } from '../../core/platform/paths';
import type { UninstallPlan } from '../../core/workflows/uninstall';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { hasUri, rootedPath, relativePath, type Repository } from '../repositories/repositories';
import { notify } from '../ui/notifications';
import { showPreview } from '../ui/preview';
import { withStatus } from '../ui/progress';
import { confirm, entry, pickOne, section } from '../ui/questions';
import { offerCli, thisInstallation } from './launcher';

export async function uninstall(cairn: Cairn, target: Target): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return;
  const { root, name } = repository;
  const title = cairn.repositories.title('Uninstall', root);
  const choices = [
    { ...entry('debug-disconnect', 'Keep the History', 'Disconnect every agent and Git hook'), deleteHistory: false },
    {
      ...entry('trash', 'Delete the History Too', "This repository's Points, Checkpoints, state and Savepoints"),
      deleteHistory: true,
    },
  ];
  const chosen = await pickOne(choices, { title, placeHolder: "Choose what becomes of this repository's history" });
  if (!chosen) return;
  const plan = await cairn.core.call('planUninstall', root, { deleteHistory: chosen.deleteHistory });
  if (!(await preview(title, root, plan))) return;
  const loss = 'This cannot be undone. Uncommitted work that only a Checkpoint holds is lost.';
  if (plan.deleteHistory && !(await confirm(`Delete Cairn's history of ${name}?`, loss, 'Delete'))) return;

  await closeTabsOf(repository, plan.paths);
  try {
    await withStatus('Uninstalling', () =>
      cairn.core.callAndSwitchOff('applyUninstall', root, plan, thisInstallation(cairn.context)),
    );
  } finally {
    await followSwitch(cairn);
  }
  const left = plan.incomplete ? ' Some settings could not be changed, and the hooks in them do nothing.' : '';
  notify(
    plan.incomplete ? 'warning' : 'info',
    `No repository records anything now.${left} Restart any agent that is running, then remove the extension.`,
    ['Show Extension', 'extension.open', cairn.context.extension.id],
  );
}

/** Ends the rest that uninstalling began. */
export async function switchOn(cairn: Cairn): Promise<void> {
  if (!cairn.core.isOff) return;
  await cairn.core.switchOn();
  await followSwitch(cairn);
}

const followSwitch = (cairn: Cairn) => Promise.all([offerCli(cairn), cairn.repositories.discover()]);

function preview(title: string, root: string, { removed, kept }: UninstallPlan): Promise<boolean> {
  // A row is cut short at its end, which is where paths differ.
  const short = (line: string) => line.replace(root + sep, '').replace(homedir() + sep, `~${sep}`);
  const rows = (icon: string, lines: string[]) => lines.map((line) => entry(icon, short(line), ''));
  return showPreview(title, 'Nothing has been changed yet.', (answer) => [
    entry('check', 'Uninstall', 'No repository will record anything', () => answer(true)),
    ...section('Kept', rows('archive', kept)),
    // The plan ends with the history, which matters most and must not lie below a screenful of settings.
    ...section('Removed', rows('trash', removed.toReversed())),
  ]);
}

/** The language server would go on checking a deleted Savepoint against the repository. */
async function closeTabsOf(repository: Repository, paths: string[]): Promise<void> {
  const goes = (uri: vscode.Uri) =>
    uri.scheme === 'file' &&
    paths.some((path) => isWithin(path, rootedPath(repository, relativePath(repository, uri))));
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  await vscode.window.tabGroups.close(tabs.filter(({ input }) => hasUri(input) && goes(input.uri)));
}
