import { hasCode, toCairnError } from '../../core/platform/errors';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { confirm } from '../ui/dialogs';
import { notify } from '../ui/notifications';
import { thisInstallation } from './installation';

export async function installGitHooks(cairn: Cairn, target: Target): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return;
  const install = (shared: boolean) =>
    cairn.core.call('installGitHooks', repository.root, thisInstallation(cairn.context), { shared });
  try {
    await install(false);
  } catch (error) {
    if (!hasCode(error, 'shared-hooks')) throw error;
    const detail = `${toCairnError(error).message}\n\nCairn's lines do nothing for someone without Cairn.`;
    if (!(await confirm("Add Cairn's lines to the shared hooks?", detail, 'Add'))) return;
    await install(true);
  }
  notify('info', `Git hooks installed in ${repository.name}. A commit that a Session worked on now gets a Point.`);
}

export async function uninstallGitHooks(cairn: Cairn, target: Target): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return;
  await cairn.core.call('uninstallGitHooks', repository.root);
  notify('info', `Commits in ${repository.name} no longer get Points.`);
}
