import { hasCode } from '../../core/platform/errors';
import { plural } from '../../core/platform/text';
import { describeImported, type Imported } from '../../core/recording/import';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { buttonsFor, SHOW_LOG } from '../ui/advice';
import { notify } from '../ui/notifications';
import { withCount } from '../ui/progress';
import { workspaceStorage } from './list';

export async function importSessions(cairn: Cairn, target: Target): Promise<void> {
  const root = (await chooseRepository(cairn, target))?.root;
  if (root === undefined) return;
  const imported = await runImport(cairn, root);
  if (!imported) {
    const again = buttonsFor({ next: [{ action: 'import' }] }, root);
    notify('info', 'The import was stopped. What it stored stays, and the next one goes on from there.', ...again);
    return;
  }
  const search = buttonsFor({ next: imported.points > 0 ? [{ action: 'search', text: '' }] : [] }, root);
  notify('info', describeImported(imported), ...search);
}

/** Undefined when the user cancels. The views follow the refs, so they fill as it goes. */
export async function runImport(cairn: Cairn, root: string): Promise<Imported | undefined> {
  try {
    const imported = await withCount('Importing Sessions', (watching) =>
      cairn.core.callWith(watching, 'importSessions', root, workspaceStorage(cairn)),
    );
    const [first, ...others] = imported.warnings;
    for (const warning of imported.warnings) cairn.log.warn(warning);
    const more = others.length > 0 ? ` The log has ${plural(others.length, 'more warning')}.` : '';
    if (first !== undefined) notify('warning', `${first}${more}`, SHOW_LOG);
    return imported;
  } catch (error) {
    if (hasCode(error, 'cancelled')) return undefined;
    throw error;
  }
}
