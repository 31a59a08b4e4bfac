import * as vscode from 'vscode';
import { agentName } from '../../core/agents/profiles';
import { shortAddress } from '../../core/briefing/markdown';
import { plural, quotePath, shortId } from '../../core/platform/text';
import { placeFileSecrets, type FilesPlan } from '../../core/sharing/files';
import type { PushPlan } from '../../core/sharing/push';
import type { Cairn } from '../cairn';
import type { Repository } from '../repositories/repositories';
import { CHANGE_ICONS, compareSides } from '../revisions';
import type { Button } from '../ui/advice';
import { diffEntry, showPreview } from '../ui/preview';
import { entry, section, type Entry } from '../ui/questions';
import { literal } from '../ui/text';

/** As in "3 Points, 2 files, 1 commit". */
export const countPush = ({ upToDate, points, files }: PushPlan): string =>
  [...(upToDate ? [] : [plural(points, 'Point')]), ...(files ? countFiles(files) : [])].join(', ');

/** Lists all that would leave the machine. True when the user agrees, which they cannot while it holds a secret. */
export function previewPush(
  { repositories }: Cairn,
  repository: Repository,
  plan: PushPlan,
  [along, command, ...args]: Button,
): Promise<boolean> {
  const { branch, remote, secrets, files } = plan;
  const title = repositories.title(`Push ${branch}${files ? ' and its files' : ''} to ${remote}`, repository.root);
  if (files?.secrets.length) {
    return showPreview(title, 'These look like secrets, so nothing is sent. Remove each, then save a new Point.', () =>
      placeFileSecrets(files).map(({ where, what }) => entry('key', where, what)),
    );
  }
  if (secrets.length > 0) {
    return showPreview(title, 'These look like secrets, so nothing is sent. Choose one to forget it.', (answer) =>
      secrets.map(({ address, kind, place }) =>
        entry('key', `${kind} in ${quotePath(place)}`, shortAddress(address), () => {
          answer(false);
          void vscode.commands.executeCommand('cairn.forget', { root: repository.root, address });
        }),
      ),
    );
  }
  const placeholder = `The remote's readers will see ${files ? 'these files, and ' : ''}what these agents read and wrote.`;
  return showPreview(title, placeholder, (answer) => [
    entry('repo-push', `Push ${countPush(plan)}`, `to ${plan.urls.join(', ')}`, () => answer(true)),
    ...section('Sessions of this Git branch that stay behind', [
      ...plan.loose.slice(0, 1).map(() =>
        entry('add', along, '', () => {
          answer(false);
          void vscode.commands.executeCommand(command, ...args);
        }),
      ),
      ...plan.loose.map(sessionEntry),
    ]),
    ...contents(repository, plan),
  ]);
}

const sessionEntry = ({ agent, title, points }: PushPlan['loose'][number]): Entry =>
  entry('comment-discussion', title, `${agentName(agent)} · ${plural(points, 'Point')}`);

function contents(
  repository: Repository,
  { remote, sessions, otherGitBranches, privateFiles, files }: PushPlan,
): Entry[] {
  const listed = (wanted: boolean) => sessions.filter(({ isNew }) => isNew === wanted).map(sessionEntry);
  return [
    ...(files?.changedSince
      ? [entry('warning', 'The files go as they were at the last Point', 'Create a Savepoint to send later changes')]
      : []),
    // The end of a long list is out of sight, so what can surprise comes first.
    ...section(
      'Private files that they quote',
      privateFiles.map(({ path, reason }) => entry('warning', quotePath(path), reason)),
    ),
    ...section(
      'Other Git branches whose turns go too',
      otherGitBranches.map((name) => entry('warning', name, '')),
    ),
    ...(files ? fileEntries(repository, files) : []),
    ...section(literal(`Sessions new to ${remote}`), listed(true)),
    ...section('More of these Sessions', listed(false)),
  ];
}

/** What goes with the Points, as in "2 files, 1 commit". */
function countFiles({ upToDate, changes, commits }: FilesPlan): string[] {
  if (upToDate) return [];
  return [plural(changes.length, 'file'), ...(commits.length > 0 ? [plural(commits.length, 'commit')] : [])];
}

/** The rows of a push's preview that are about files. Choosing a file opens what would be sent of it. */
function fileEntries(repository: Repository, files: FilesPlan): Entry[] {
  const { commit, head, upToDate, changes, commits, leftOut, unfetched } = files;
  const [committed, sent] = [
    { id: head, name: 'Committed' },
    { id: commit, name: 'To Push' },
  ];
  return [
    ...(upToDate ? [entry('info', 'The remote has the files already', '')] : []),
    ...section(
      unfetched ? 'Commits that may be unpushed' : 'Unpushed commits that go along',
      commits.map(({ id, subject }) => entry('git-commit', subject, shortId(id))),
    ),
    ...section(
      'Not included',
      leftOut.map(({ path, reason }) => entry('circle-slash', quotePath(path), reason)),
    ),
    ...section(
      'Uncommitted files',
      (upToDate ? [] : changes).map((one) =>
        diffEntry(CHANGE_ICONS[one.change], quotePath(one.path), one.change, () =>
          compareSides(repository, committed, sent, [one]),
        ),
      ),
    ),
  ];
}
