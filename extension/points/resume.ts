import * as vscode from 'vscode';
import { plural } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { notify } from '../ui/notifications';
import { withCancel } from '../ui/progress';
import { entry, pickOne } from '../ui/questions';
import { askBranchName } from './branches';
import { choosePoints, type PointTarget } from './choose';

type Chosen = Target | PointTarget;

const TITLE = 'Continue from Points';

async function readBriefing(cairn: Cairn, root: string, points: PointTarget[]) {
  const ids = points.map(({ id }) => id);
  const briefing = await withCancel('Writing the briefing', (signal) =>
    cairn.core.callWith({ signal }, 'briefingOf', root, ids),
  );
  const [first, ...others] = briefing.damaged;
  if (first) notify('warning', `The briefing leaves out ${plural(others.length + 1, 'Point')}. ${first}`);
  return briefing;
}

export async function copyBriefing(cairn: Cairn, target: Chosen, selection?: Chosen[]): Promise<void> {
  const points = await choosePoints(cairn, target, 'Copy Briefing', { selection });
  if (!points[0]) return;
  const briefing = await readBriefing(cairn, points[0].root, points);
  await vscode.env.clipboard.writeText(briefing.markdown);
  vscode.window.setStatusBarMessage(`$(check) Briefing of ${plural(briefing.points, 'Point')} copied`, 4000);
}

/** Makes the Points the parents of the next Session's work, and copies their briefing for it. */
export async function continueFromPoints(cairn: Cairn, target: Chosen, selection?: Chosen[]): Promise<void> {
  const points = await choosePoints(cairn, target, TITLE, { many: true, selection });
  if (!points[0]) return;
  const { root } = points[0];
  const branch = (points.length === 1 ? points[0].branch : undefined) ?? (await askDestination(cairn, root, points));
  if (branch === undefined) return;
  const briefing = await readBriefing(cairn, root, points);
  await cairn.core.call(
    'resumeInNextSession',
    root,
    points.map(({ id }) => id),
    branch,
  );
  await vscode.env.clipboard.writeText(briefing.markdown);
  const where = branch === null ? 'without a branch' : `on ${branch}`;
  notify('info', `Briefing copied. Paste it into a new Session, and that Session continues ${where}.`);
}

export async function cancelResume(cairn: Cairn, target: Target): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (repository && !(await cairn.core.call('cancelResume', repository.root))) {
    notify('info', 'Nothing was waiting for the next Session here.');
  }
}

/** A branch's name, null for none, or undefined when the user gives up. */
export async function askDestination(
  cairn: Cairn,
  root: string,
  points: PointTarget[],
  title = TITLE,
  prompt?: string,
): Promise<string | null | undefined> {
  const branches = await cairn.core.call('listBranches', root);
  const named = (name: string) => () => Promise.resolve(name);
  const items = [
    ...branches
      .filter(({ tip }) => points.some(({ id }) => id === tip))
      .map(({ name }) => ({ ...entry('git-branch', name, 'Continue this branch'), answer: named(name) })),
    {
      ...entry('add', 'New Branch…', 'Start another direction'),
      answer: () => askBranchName(cairn, root, title, { prompt }),
    },
    {
      ...entry('circle-slash', 'No Branch', 'The work is saved, and no branch moves'),
      answer: () => Promise.resolve(null),
    },
  ];
  const placeHolder = "Where should the next Session's work go?";
  return (await pickOne(items, { title, placeHolder }))?.answer();
}
