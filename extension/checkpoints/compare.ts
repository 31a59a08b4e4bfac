import type { ListedCheckpoint } from '../../core/checkpoints/find';
import { shortId } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import { rootedPath, type Repository } from '../repositories/repositories';
import { compareSides, WORKING_TREE } from '../revisions';
import { notify } from '../ui/notifications';
import { withStatus } from '../ui/progress';
import { chooseCheckpoint, type CheckpointTarget } from './choose';
import { reportSkipped } from './create';
import { nameOf, type ChosenCheckpoint, type ChosenFile } from './rows';

/** Shows how a file in a Checkpoint differs from the commit of that time. */
export function openCheckpointChange(_: Cairn, { repository, checkpoint, tree, file }: ChosenFile): Promise<void> {
  // Before the first commit every file is added, so this side is never read.
  const commit = { id: checkpoint.head, name: checkpoint.head ? shortId(checkpoint.head) : 'No Commit' };
  return compareSides(repository, commit, { id: tree, name: nameOf(checkpoint) }, [file]);
}

export async function compareWithWorkingTree(cairn: Cairn, target: CheckpointTarget | ChosenFile): Promise<void> {
  const chosen = await chooseCheckpoint(cairn, target, 'Compare with Working Tree');
  if (!chosen) return;
  const paths = target && 'file' in target ? [rootedPath(chosen.repository, target.file.path)] : undefined;
  await compare(cairn, chosen.repository, chosen.checkpoint, undefined, paths);
}

export async function compareCheckpoints(cairn: Cairn, target: CheckpointTarget): Promise<void> {
  const one = await chooseCheckpoint(cairn, target, 'Compare Checkpoints');
  if (!one) return;
  const { repository, checkpoint } = one;
  const title = `Compare ${nameOf(checkpoint)} with…`;
  const other = await chooseCheckpoint(cairn, { repository }, title, ({ id }) => id !== checkpoint.id);
  if (!other) return;
  const [older, newer] = isOlder(one, other) ? [one, other] : [other, one];
  await compare(cairn, repository, older.checkpoint, newer.checkpoint);
}

const isOlder = ({ checkpoint: a }: ChosenCheckpoint, { checkpoint: b }: ChosenCheckpoint): boolean =>
  a.number !== null && b.number !== null ? a.number < b.number : a.createdAt < b.createdAt;

async function compare(
  cairn: Cairn,
  repository: Repository,
  from: ListedCheckpoint,
  to: ListedCheckpoint | undefined,
  paths?: string[],
): Promise<void> {
  const difference = await withStatus('Comparing the files', () =>
    cairn.core.call('diffCheckpoints', repository.root, from.id, to?.id, { paths }),
  );
  const before = { id: difference.from, name: nameOf(from) };
  const after = to ? { id: difference.to, name: nameOf(to) } : WORKING_TREE;
  reportSkipped(cairn, 'The comparison', difference.skipped);
  if (difference.files.length > 0) await compareSides(repository, before, after, difference.files);
  else notify('info', `No differences between ${before.name} and ${to ? after.name : 'the files on disk'}.`);
}
