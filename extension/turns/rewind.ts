import { oneLine } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import { askBranchName } from '../points/branches';
import { choosePoints, type PointTarget } from '../points/choose';
import { chooseRepository, type Target } from '../repositories/choose';
import { runRestore } from '../restore/flow';
import { entry } from '../ui/entries';

const TITLE = 'Rewind to Here';

/** Brings back a Point's files, and starts a Point branch there for the next Session. */
export async function rewind(cairn: Cairn, target: Target | PointTarget): Promise<void> {
  const [chosen] = await choosePoints(cairn, target, TITLE);
  const repository = chosen && (await chooseRepository(cairn, chosen));
  if (!repository) return;
  const { core } = cairn;
  const { root } = repository;
  const [point] = await Promise.all([
    core.call('readPoint', root, chosen.id),
    core.call('requirePointFiles', root, chosen.id),
  ]);
  const branch = point && (await askBranchName(cairn, root, TITLE));
  if (!branch) return;
  const name = `"${oneLine(point.title, 60)}"`;
  await runRestore(cairn, repository, {
    plan: async () => (await core.call('planRewind', root, point.id, branch)).restore,
    apply: (restore) => core.call('applyRewind', root, { point: point.id, branch, restore }),
    words: () => ({
      title: `Rewind to ${name}`,
      confirm: 'Rewind',
      done: `Rewound to ${name}, on ${branch}`,
      remarks: [entry('git-branch', `The next Session continues on ${branch}`, 'Later Points stay where they are')],
      next: ['Resume in…', 'cairn.resumeIn', { root, id: point.id, branch }],
    }),
  });
}
