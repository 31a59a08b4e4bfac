import { plural } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import type { Target } from '../repositories/choose';
import { askText, confirm, objection } from '../ui/questions';
import { chooseBranch, choosePoints, type PointTarget } from './choose';

const NAMING = "Name the Point branch. Your project's Git branches stay as they are.";

/** Asks for a name that no branch has. Undefined when the user gives up. */
export async function askBranchName(
  cairn: Cairn,
  root: string,
  title: string,
  { value, prompt = NAMING }: { value?: string; prompt?: string } = {},
) {
  const validateInput = async (typed: string) => {
    const name = typed.trim();
    if (name === '') return 'Type a name.';
    return name === value ? undefined : objection(cairn.core.call('freeRef', root, name));
  };
  const options = {
    title: cairn.repositories.title(title, root),
    prompt,
    placeHolder: 'try/cache-totals',
    value,
    validateInput,
  };
  return (await askText(options))?.trim() || undefined;
}

export async function createBranch(cairn: Cairn, target: Target | PointTarget): Promise<void> {
  const [point] = await choosePoints(cairn, target, 'New Branch');
  const name = point && (await askBranchName(cairn, point.root, 'New Branch'));
  if (name) await cairn.core.call('createBranch', point.root, name, point.id);
}

export async function renameBranch(cairn: Cairn, target: Target | PointTarget): Promise<void> {
  const chosen = await chooseBranch(cairn, target, 'Rename Branch');
  const name = chosen && (await askBranchName(cairn, chosen.root, `Rename ${chosen.branch}`, { value: chosen.branch }));
  if (name && name !== chosen.branch) await cairn.core.call('renameBranch', chosen.root, chosen.branch, name);
}

export async function deleteBranch(cairn: Cairn, target: Target | PointTarget): Promise<void> {
  const chosen = await chooseBranch(cairn, target, 'Delete Branch');
  if (!chosen) return;
  const plan = await cairn.core.call('planBranchDeletion', chosen.root, chosen.branch);
  const detail =
    plan.orphaned > 0
      ? `${plural(plan.orphaned, 'Point')} that nothing else keeps will go with it.`
      : 'Its Points stay, because another branch or their Session keeps them.';
  if (!(await confirm(`Delete the Point branch ${plan.name}?`, detail, 'Delete'))) return;
  await cairn.core.call('deleteBranch', chosen.root, plan);
}
