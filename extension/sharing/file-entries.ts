import { plural, quotePath, shortId } from '../../core/platform/text';
import type { FilesPlan } from '../../core/sharing/files/plan';
import type { Repository } from '../repositories/repositories';
import { CHANGE_ICONS, compareSides } from '../revisions/compare';
import { entry, section, type Entry } from '../ui/entries';

/** What goes with the Points, as in "2 files, 1 commit". */
export function countFiles({ upToDate, changes, commits }: FilesPlan): string[] {
  if (upToDate) return [];
  return [plural(changes.length, 'file'), ...(commits.length > 0 ? [plural(commits.length, 'commit')] : [])];
}

/** The rows of a push's preview that are about files. Choosing a file opens what would be sent of it. */
export function fileEntries(repository: Repository, files: FilesPlan): Entry[] {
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
        entry(CHANGE_ICONS[one.change], quotePath(one.path), one.change, () =>
          compareSides(repository, committed, sent, [one]),
        ),
      ),
    ),
  ];
}
