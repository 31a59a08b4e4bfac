import { describeUnrepeated, listPaths, type MilestoneStatus } from '../../core/milestones/model';
import { CairnError } from '../../core/platform/errors';
import { oneLine, plural, shortId } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import type { Repository } from '../repositories/repositories';
import { settleUnsavedEditors } from '../repositories/unsaved';
import { compareSides, WORKING_TREE } from '../revisions';
import { advise, buttonsFor, offering, refusal } from '../ui/advice';
import { notify } from '../ui/notifications';
import { withStatus } from '../ui/progress';
import { askText } from '../ui/questions';
import { literal } from '../ui/text';
import { titleOf } from './blockers';
import type { ChangedFile } from './history-rows';
import { announce, runCommit } from './outcome';
import { isIdle } from './turn-rows';

/** The message of a commit that was refused, by root, to offer again. */
const drafts = new Map<string, string>();

const judge = ({ core }: Cairn, { root }: Repository) =>
  withStatus('Checking the gates', () => core.call('milestoneStatus', root));

const nothingToCommit = ({ session }: MilestoneStatus) =>
  notify('info', session ? 'The latest turn left nothing to commit.' : 'No agent has begun a turn here.');

/** Opens what the latest turn would commit, or one file of it. */
export async function reviewTurn(
  cairn: Cairn,
  target: Target | { repository: Repository; file: ChangedFile },
): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return;
  if (target && 'file' in target) return compareWithHead(cairn, repository, [target.file.path]);
  const status = await judge(cairn, repository);
  if (status.paths.length > 0) await compareWithHead(cairn, repository, status.paths);
  else nothingToCommit(status);
}

async function compareWithHead({ core }: Cairn, repository: Repository, paths: string[]): Promise<void> {
  const { tree, files } = await core.call('changesSinceHead', repository.root, paths);
  await compareSides(repository, { id: tree, name: 'HEAD' }, WORKING_TREE, files);
}

export async function commitMilestone(cairn: Cairn, target: Target): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (!repository || !(await settleUnsavedEditors(repository, 'milestone'))) return;
  const { root } = repository;
  const status = await judge(cairn, repository);
  const { ready, tree, paths, underWay, unrepeated } = status;
  if (!ready || tree === null) {
    if (!isIdle(status)) throw blocked(root, status);
    nothingToCommit(status);
    return;
  }

  const doubts = [...(underWay ? ['The agent is still working.'] : []), ...unrepeated.map(describeUnrepeated)];
  const message = await askText({
    title: cairn.repositories.title(`Commit Milestone: ${plural(paths.length, 'file')}`, root),
    prompt: literal([...doubts, `Commits ${oneLine(listPaths(paths), 200)}.`].join(' ')),
    placeHolder: 'Commit message',
    value: drafts.get(root),
    validateInput: (text) => (text.trim() === '' ? 'Say what the change does.' : undefined),
  });
  if (message === undefined) return;
  drafts.set(root, message);
  const made = await runCommit(cairn, 'Committing the milestone', () =>
    cairn.core.call('commitMilestone', root, message, tree),
  );
  if (!made) return;
  drafts.delete(root);
  announce(`Milestone ${shortId(made.commit)} committed`, [...made.warnings, ...made.notes]);
}

function blocked(root: string, { blockers }: MilestoneStatus): CairnError {
  const off = blockers.find(({ code }) => code === 'mode-off');
  if (off) return refusal(root, off.code, off.message, { action: 'choose-mode' });
  const message = `The turn is not ready to commit: ${[...new Set(blockers.map(titleOf))].join(', ')}.`;
  const error = new CairnError('milestone-blocked', message, { hint: [...new Set(blockers.map(advise))].join(' ') });
  const next = blockers.flatMap((blocker) => blocker.next ?? []);
  return offering(error, ['Show Blockers', 'cairn.milestones.focus'], ...buttonsFor({ next }, root));
}
