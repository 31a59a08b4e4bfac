import * as vscode from 'vscode';
import { plural } from '../../core/platform/text';
import { suggestAnswers, toInput, type Answers } from '../../core/savepoints/drafting/answers';
import type { SavedSavepoint } from '../../core/savepoints/save';
import type { Cairn } from '../cairn';
import { reportSkipped } from '../checkpoints/create';
import { chooseRepository, type Target } from '../repositories/choose';
import { holds, relativePath, type Repository } from '../repositories/repositories';
import { saveIfEdited, settleUnsavedEditors } from '../repositories/unsaved';
import { workspaceStorage } from '../sessions/list';
import { explain } from '../ui/advice';
import { notify } from '../ui/notifications';
import { withStatus } from '../ui/progress';
import { confirm } from '../ui/questions';
import { chooseSavepoint, remediesFor, savepointUri, type SavepointFile, type SavepointTarget } from './locate';
import { settleAnswers } from './questions';
import { isAnythingRunning, settleRunningCommands } from './running';

/** What was typed for a save that then failed, to be offered again. */
const unsavedAnswers = new WeakMap<Repository, Pick<Answers, 'goal' | 'currentState' | 'nextAction'>>();

/** The explorer passes the file that was clicked, then the whole selection. */
export async function createSavepoint(
  cairn: Cairn,
  target: Target | { root: string; askChecks: true },
  selection?: unknown,
): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return;
  const unsaved = await settleUnsavedEditors(repository, 'Savepoint');
  if (!unsaved) return;
  const choice = { workspaceStorage: workspaceStorage(cairn) };
  const read = () =>
    withStatus('Drafting the Savepoint', () => cairn.core.call('draftSavepoint', repository.root, choice));
  let draft = await read();
  const wasBusy = isAnythingRunning(repository, draft.session?.running);
  const isQuiet = await settleRunningCommands(repository, draft.session?.running);
  if (!isQuiet) return;
  // What was waited for may have changed files, or been a test.
  if (wasBusy) draft = await read();

  if (draft.needsForce && !(await confirmReplacing(repository, draft.needsForce))) return;
  const answers = { ...suggestAnswers(draft), ...unsavedAnswers.get(repository) };
  const title = cairn.repositories.title('Create Savepoint', repository.root);
  if (!(await settleAnswers(title, draft, answers, target !== undefined && 'askChecks' in target))) return;

  const { goal, currentState, nextAction } = answers;
  unsavedAnswers.set(repository, { goal, currentState, nextAction });
  const input = toInput(draft, answers, { selected: selectedPaths(repository, target, selection), unsaved });
  const options = {
    ...choice,
    draft: 'never' as const,
    force: draft.needsForce !== undefined,
    assertNoActiveCommands: isQuiet(),
  };
  const saved = await withStatus('Creating Savepoint', () =>
    cairn.core.call('saveSavepoint', repository.root, input, options),
  );
  unsavedAnswers.delete(repository);
  await present(cairn, { repository, uri: savepointUri(repository) }, saved);
}

export async function refreshSavepoint(
  cairn: Cairn,
  target: SavepointTarget | { root: string; dropMissing: true },
): Promise<void> {
  const file = await chooseSavepoint(cairn, target);
  if (!file) return;
  const { repository, uri } = file;
  // A refresh keeps hand edits, and reads them from the disk.
  await saveIfEdited(repository, uri);
  const isQuiet = await settleRunningCommands(repository);
  if (!isQuiet || !(await settleUnsavedEditors(repository, 'Savepoint'))) return;
  const saved = await withStatus('Refreshing Savepoint', () =>
    cairn.core.call('refreshSavepoint', repository.root, uri.fsPath, {
      assertNoActiveCommands: isQuiet(),
      dropMissing: typeof target === 'object' && 'dropMissing' in target,
    }),
  );
  await present(cairn, file, saved);
}

function selectedPaths(repository: Repository, target: Target, selection: unknown): string[] {
  const chosen: unknown[] = Array.isArray(selection) && selection.length > 0 ? selection : [target];
  return chosen
    .filter((item) => item instanceof vscode.Uri)
    .filter((uri) => holds(repository, uri))
    .map((uri) => relativePath(repository, uri))
    .filter((path) => path !== '.');
}

const confirmReplacing = ({ name }: Repository, why: string): Promise<boolean> =>
  confirm('Replace the Savepoint?', `The present SAVEPOINT.md of ${name} ${why}.`, 'Replace');

/** The open file and the status bar say that it worked. A notification is for what they do not show at a glance. */
async function present(cairn: Cairn, file: SavepointFile, saved: SavedSavepoint): Promise<void> {
  const { uri } = file;
  await vscode.commands.executeCommand('vscode.open', uri, { preview: false });
  reportSkipped(cairn, 'The Savepoint', saved.skipped);
  if (saved.redactions > 0)
    notify('info', `${plural(saved.redactions, 'secret was', 'secrets were')} redacted from the Savepoint.`);
  if (saved.warnings.length > 0) notify('info', saved.warnings.join(' '));
  const [reason] = saved.reasons;
  if (!reason) return;
  const buttons = remediesFor(file, reason);
  notify('warning', `Saved, but not ready. ${explain(reason)}`, ...buttons, [
    'Show Report',
    'cairn.loadSavepoint',
    uri,
  ]);
}
