import { CairnError } from '../../core/platform/errors';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { refusal } from '../ui/advice';
import { entry, pickMany, pickOne } from '../ui/questions';
import { KINDS, summarize } from './appearance';

/** What Point commands act on. It is plain data, so a row, a webview's menu and a button can all give one. */
export interface PointTarget {
  root: string;
  id: string;
  /** Set when a local branch was chosen. `id` is then its tip. */
  branch?: string;
  /** The ids of all the selected Points, from a webview's menu, which gives a command only one argument. */
  selected?: string[];
  /** Set by a click on a row. An editor that took the keyboard as it loaded would close a menu opened meanwhile. */
  preserveFocus?: boolean;
}

export const isPointTarget = (target: Target | PointTarget): target is PointTarget =>
  target !== undefined && 'root' in target && 'id' in target;

/** Older Points are reached through the view or a search. */
const OFFERED = 200;

/** The Points that a command was run on, else those that the user picks. None when they give up. `turns` offers only turns that changed files. */
export async function choosePoints(
  cairn: Cairn,
  target: Target | PointTarget,
  title: string,
  { many = false, turns = false, selection = [] as (Target | PointTarget)[] } = {},
): Promise<PointTarget[]> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return [];
  const { root } = repository;
  if (isPointTarget(target)) {
    const selected: PointTarget[] = target.selected?.map((id) => ({ root, id })) ?? selection.filter(isPointTarget);
    const targets = selected.length > 0 ? selected : [target];
    if (targets.some((each) => each.root !== root)) {
      throw new CairnError('several-repositories', 'The selected Points belong to different repositories.');
    }
    return targets.map(({ id, branch }) => ({ root, id, branch }));
  }
  const [branches, points] = await Promise.all([
    cairn.core.call('listBranches', root),
    cairn.core.call('listPoints', root, { limit: OFFERED }),
  ]);
  if (points.length === 0) throw refusal(root, 'no-point', 'There are no Points yet.', { action: 'stash' });
  const offered = turns ? points.filter(({ manifest }) => manifest?.changes?.files.length) : points;
  if (offered.length === 0) {
    const hint = 'Turns are recorded for connected agents.';
    throw refusal(root, 'no-turn', 'No recent turn changed a file.', { action: 'connect' }, hint);
  }
  const items = [
    ...(turns ? [] : branches).map(({ name, tip }) => ({
      ...entry('git-branch', name, 'Branch'),
      target: { root, id: tip, branch: name },
    })),
    ...offered.map((point) => ({
      ...entry(KINDS[point.kind].icon, point.title, summarize(point)),
      target: { root, id: point.id },
    })),
  ];
  const placeHolder = turns
    ? 'Choose a turn'
    : many
      ? 'Choose one or more branches or Points'
      : 'Choose a branch or a Point';
  const options = { title: cairn.repositories.title(title, root), placeHolder, matchOnDescription: true };
  const picked = await (many ? pickMany(items, options) : pickOne(items, options));
  return [picked ?? []].flat().map((item) => item.target);
}

/**
 * The local branch that a command was run on, else one that the user picks. Undefined when they give up.
 * `orCurrent` puts the current one first, which need not exist while its Sessions are loose.
 */
export async function chooseBranch(
  cairn: Cairn,
  target: Target | { root: string; branch?: string },
  title: string,
  { orCurrent = false } = {},
): Promise<{ root: string; branch: string } | undefined> {
  const root = (await chooseRepository(cairn, target))?.root;
  if (root === undefined) return undefined;
  if (target && 'branch' in target && target.branch !== undefined) return { root, branch: target.branch };
  const here = orCurrent ? await cairn.core.call('readHere', root) : undefined;
  const local = (await cairn.core.call('listBranches', root)).map(({ name }) => name);
  const first =
    here && (local.includes(here.branch) || here.sessions.some(({ loose }) => loose > 0)) ? [here.branch] : [];
  const names = [...new Set([...first, ...local])];
  if (names.length === 0) throw refusal(root, 'no-point', 'There are no Point branches yet.', { action: 'stash' });
  const items = names.map((name) => ({ ...entry('git-branch', name, ''), branch: name }));
  const options = { title: cairn.repositories.title(title, root), placeHolder: 'Choose a Point branch' };
  const picked = items.length === 1 ? items[0] : await pickOne(items, options);
  return picked && { root, branch: picked.branch };
}
