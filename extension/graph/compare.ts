import { shortId } from '../../core/platform/text';
import type { ComparedPoint } from '../../core/workflows/compare-points';
import type { Cairn } from '../cairn';
import { reportSkipped } from '../checkpoints/create';
import { choosePoints, type PointTarget } from '../points/choose';
import { chooseRepository, type Target } from '../repositories/choose';
import { compareSides } from '../revisions';
import { notify } from '../ui/notifications';
import { withStatus } from '../ui/progress';

type Chosen = Target | PointTarget;

const sideOf = ({ point, tree }: ComparedPoint) => ({ id: tree, name: `Point ${shortId(point)}` });

/** Compares the files of the two selected Points. With one, it asks for the other. */
export async function comparePoints(cairn: Cairn, target: Chosen, selection?: Chosen[]): Promise<void> {
  const points = await choosePoints(cairn, target, 'Compare Files of Points', { selection });
  const [first] = points;
  const repository = first && (await chooseRepository(cairn, first));
  if (!repository) return;
  if (points.length === 1)
    points.push(...(await choosePoints(cairn, { repository }, `Compare ${shortId(first.id)} with…`)));
  if (points.length === 1) return;
  const ids = points.map(({ id }) => id);
  const difference = await withStatus('Comparing the files', () =>
    cairn.core.call('comparePoints', repository.root, ids),
  );
  const [from, to] = [sideOf(difference.from), sideOf(difference.to)];
  reportSkipped(cairn, 'The comparison', difference.skipped);
  if (difference.files.length > 0) await compareSides(repository, from, to, difference.files);
  else notify('info', `No differences between ${from.name} and ${to.name}.`);
}
