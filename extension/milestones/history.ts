import * as vscode from 'vscode';
import { listPaths } from '../../core/milestones/model';
import { CairnError } from '../../core/platform/errors';
import { oneLine, plural, quotePath, shortId } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { relativePath, rootedPath } from '../repositories/repositories';
import { unsavedFiles } from '../repositories/unsaved';
import { runRestore } from '../restore/flow';
import { CHANGE_ICONS, compareSides } from '../revisions';
import { refusal } from '../ui/advice';
import { withStatus } from '../ui/progress';
import { confirm, listLines, pickMany, pickOne } from '../ui/questions';
import { literal, shortTime } from '../ui/text';
import type { ChangedFile, ChosenMilestone } from './history-rows';
import { announce, runCommit } from './outcome';

type MilestoneTarget = Target | ChosenMilestone;

async function pickMilestone(cairn: Cairn, target: Target, title: string): Promise<ChosenMilestone | undefined> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return undefined;
  const milestones = await withStatus('Finding milestones', () => cairn.core.call('listMilestones', repository.root));
  if (milestones.length === 0) throw new CairnError('no-milestone', 'This branch has no milestones yet.');
  const items = milestones.map((milestone) => ({
    milestone,
    iconPath: new vscode.ThemeIcon('git-commit'),
    label: literal(oneLine(milestone.subject, 200)),
    description: `${shortId(milestone.commit)} · ${shortTime(milestone.createdAt)}`,
  }));
  const options = {
    title: cairn.repositories.title(title, repository.root),
    placeHolder: 'Choose a milestone',
    matchOnDescription: true,
  };
  const picked = await pickOne(items, options);
  return picked && { repository, milestone: picked.milestone };
}

/** The milestone whose row a command was run on, else one that the user picks, with the files concerned. */
async function chooseMilestone(cairn: Cairn, target: MilestoneTarget, title: string) {
  const chosen = target && 'milestone' in target ? target : await pickMilestone(cairn, target, title);
  if (!chosen) return undefined;
  const { repository, milestone, file } = chosen;
  const files = file ? [file] : (await cairn.core.call('showMilestone', repository.root, milestone.commit)).files;
  return { repository, milestone, files, name: `"${oneLine(milestone.subject, 60)}"` };
}

export async function showMilestone(cairn: Cairn, target: MilestoneTarget): Promise<void> {
  const chosen = await chooseMilestone(cairn, target, 'Show Milestone');
  if (!chosen) return;
  const { repository, milestone, files } = chosen;
  // In a first commit every file is added, so this side is never read.
  const before = { id: milestone.parent, name: milestone.parent ? shortId(milestone.parent) : 'No Commit' };
  await compareSides(repository, before, { id: milestone.commit, name: shortId(milestone.commit) }, files);
}

export async function restoreFromMilestone(cairn: Cairn, target: MilestoneTarget): Promise<void> {
  const chosen = await chooseMilestone(cairn, target, 'Restore from Milestone');
  if (!chosen) return;
  const { repository, milestone, files, name } = chosen;
  const held = files.filter(({ change }) => change !== 'deleted');
  if (held.length === 0) throw new CairnError('unknown-path', `Milestone ${name} only deleted files.`);
  const paths = (held.length === 1 ? held : await pickFiles(held, literal(`Restore from Milestone ${name}`))).map(
    ({ path }) => rootedPath(repository, path),
  );
  if (paths.length === 0) return;
  await runRestore(cairn, repository, {
    plan: () => cairn.core.call('planMilestoneRestore', repository.root, milestone.commit, paths),
    words: () => ({
      title: `Restore from milestone ${name}`,
      confirm: 'Restore',
      done: `Restored from milestone ${name}`,
    }),
  });
}

async function pickFiles(files: ChangedFile[], title: string): Promise<ChangedFile[]> {
  const items = files.map((file) => ({
    ...file,
    label: literal(quotePath(file.path)),
    iconPath: new vscode.ThemeIcon(CHANGE_ICONS[file.change]),
    picked: true,
  }));
  const placeHolder = 'Tick the files to bring back as the milestone left them';
  return pickMany(items, { title, placeHolder });
}

export async function revertMilestone(cairn: Cairn, target: MilestoneTarget): Promise<void> {
  const chosen = await chooseMilestone(cairn, target, 'Revert Milestone');
  if (!chosen) return;
  const { repository, milestone, files, name } = chosen;
  const paths = files.map(({ path }) => path);
  // Saving them would only make the tree dirty, and leaving them would bring the change back at the next save.
  const unsaved = unsavedFiles(repository)
    .map((uri) => relativePath(repository, uri))
    .filter((path) => paths.includes(path));
  if (unsaved.length > 0) {
    const message = `There are unsaved edits in ${listPaths(unsaved)}. Nothing was changed.`;
    throw refusal(repository.root, 'dirty-tree', message, { action: 'git-status' }, 'Commit or discard them first.');
  }
  const detail = `A new commit takes back its changes to ${plural(paths.length, 'file')}:\n\n${listLines(paths.map(quotePath))}`;
  if (!(await confirm(`Revert ${name}?`, detail, 'Revert'))) return;
  const made = await runCommit(cairn, 'Reverting the milestone', () =>
    cairn.core.call('revertMilestone', repository.root, milestone.commit),
  );
  if (made) announce(`Milestone ${name} reverted by ${shortId(made.commit)}`, made.warnings);
}
