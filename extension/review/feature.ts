import * as vscode from 'vscode';
import type { Cairn, Feature } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import type { Topic } from '../repositories/watcher';
import { Batch } from '../ui/batch';
import { showError } from '../ui/notifications';
import { withCancel } from '../ui/progress';
import { RepositoryTree } from '../ui/tree';
import { OPEN_DIFF, openDiff, type DiffTarget } from './diff';
import { reviewRows } from './rows';

const VIEW = 'cairn.review';
const FOLLOWED: Topic[] = ['points', 'git', 'evidence', 'files'];

/** A review scans every file, and a build can write many in a row. */
const PAUSE_MS = 1000;

export const review: Feature = (cairn) => {
  const tree = new RepositoryTree(cairn, {
    id: VIEW,
    rows: async ({ core }, repository) => reviewRows(repository, await core.call('reviewRange', repository.root)),
  });
  const changes = new Batch(PAUSE_MS, () => tree.refresh());
  return [
    tree,
    changes,
    cairn.repositories.onDidChange(({ topics }) => {
      if (FOLLOWED.some((topic) => topics.has(topic))) changes.request();
    }),
    vscode.commands.registerCommand(OPEN_DIFF, (target: DiffTarget) =>
      openDiff(cairn, target).catch((error: unknown) => showError(cairn.log, error)),
    ),
  ];
};

const showView = (shown: boolean) => vscode.commands.executeCommand('setContext', `${VIEW}.on`, shown);

export async function reviewBranch(cairn: Cairn): Promise<void> {
  if ((await cairn.repositories.list()).length === 0) throw cairn.repositories.absence;
  await showView(true);
  await vscode.commands.executeCommand(`${VIEW}.focus`);
}

export const closeReview = (): Thenable<unknown> => showView(false);

export async function copyReview(cairn: Cairn, target: Target): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return;
  const markdown = await withCancel('Reviewing the branch', (signal) =>
    cairn.core.callWith({ signal }, 'reviewMarkdown', repository.root),
  );
  await vscode.env.clipboard.writeText(markdown);
  vscode.window.setStatusBarMessage('Copied the review as Markdown.', 3000);
}
