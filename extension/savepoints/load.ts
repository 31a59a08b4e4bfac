import * as vscode from 'vscode';
import { CairnError } from '../../core/platform/errors';
import { oneLine, plural, shortId } from '../../core/platform/text';
import { SAVEPOINT_FILE } from '../../core/savepoints/format/fields';
import type { Blocker } from '../../core/savepoints/format/marker';
import type { ReportLine, SavepointDrift, SavepointReport } from '../../core/savepoints/report';
import type { Cairn } from '../cairn';
import type { PointTarget } from '../points/choose';
import { chooseRepository } from '../repositories/choose';
import { fileUri, rootedPath } from '../repositories/repositories';
import { saveIfEdited } from '../repositories/unsaved';
import { runRestore } from '../restore/flow';
import { CHANGE_ICONS, compareSides, revisionUri, WORKING_TREE } from '../revisions';
import { advise, explain } from '../ui/advice';
import { notify } from '../ui/notifications';
import { withStatus } from '../ui/progress';
import { entry, pickOne, section, type Entry } from '../ui/questions';
import { literal } from '../ui/text';
import { chooseSavepoint, remediesFor, savepointUri, type SavepointFile, type SavepointTarget } from './locate';

/** More drifted files than this open only on request. */
const OPENED_AT_ONCE = 50;

const VERDICTS: Record<SavepointReport['state'], string> = {
  ready: 'Savepoint is ready to resume',
  drifted: 'Savepoint has drifted',
  blocked: 'Savepoint is blocked',
};

/** The list shows these in sections of their own. */
const SHOWN_APART = ['Next action', 'RESUME_READY'];

const LEVEL_ICONS: Record<ReportLine['level'], string> = { ok: 'check', note: 'info', problem: 'warning' };

export async function loadSavepoint(cairn: Cairn, target: SavepointTarget): Promise<void> {
  const file = await chooseSavepoint(cairn, target);
  if (!file) return;
  const report = await withStatus('Loading Savepoint', () =>
    cairn.core.call('loadSavepoint', file.repository.root, file.uri.fsPath),
  );
  const { checkpoint, drift } = report;
  if (checkpoint && drift.length > 0 && drift.length <= OPENED_AT_ONCE) await compare(file, checkpoint, drift);

  const entries = [
    ...section('Next', nextEntries(file, report)),
    ...section('Drifted files', driftEntries(file, report)),
    ...section(
      'Blockers',
      report.reasons.flatMap((reason) => blockerEntries(file, reason)),
    ),
    ...section('Checks', checkEntries(file, report)),
  ];
  const chosen = await pickOne(entries, {
    title: cairn.repositories.title(VERDICTS[report.state], file.repository.root),
    placeHolder: `Goal: ${oneLine(report.goal, 200)}`,
    matchOnDescription: true,
    // The diff editor takes the focus when it has loaded.
  });
  await chosen?.choose?.();
}

const compare = ({ repository }: SavepointFile, checkpoint: string, drift: SavepointDrift[]) =>
  compareSides(repository, { id: checkpoint, name: 'Savepoint' }, WORKING_TREE, drift);

const open = (file: SavepointFile) => () => vscode.commands.executeCommand('cairn.openSavepoint', file.uri);

function blockerEntries(file: SavepointFile, blocker: Blocker): Entry[] {
  const buttons = remediesFor(file, blocker);
  if (buttons.length === 0) return [entry('circle-slash', explain(blocker), '', open(file))];
  return buttons.map(([title, command, ...args]) => ({
    ...entry('circle-slash', blocker.message, title, () => vscode.commands.executeCommand(command, ...args)),
    detail: literal(advise(blocker)),
  }));
}

function nextEntries(file: SavepointFile, { state, nextAction, checkpoint, drift }: SavepointReport): Entry[] {
  const refresh = () => vscode.commands.executeCommand('cairn.refreshSavepoint', file.uri);
  const resume = () => vscode.commands.executeCommand('cairn.resumeSavepointIn', file.uri);
  const restore = () => vscode.commands.executeCommand('cairn.restoreSavepointFiles', file.uri);
  return [
    checkpoint !== null &&
      drift.length > 0 &&
      entry('diff-multiple', 'Review the Drift', plural(drift.length, 'file'), () => compare(file, checkpoint, drift)),
    entry('arrow-right', 'Next action', nextAction, open(file)),
    entry('play', 'Resume in…', 'start an agent with this Savepoint', resume),
    checkpoint !== null &&
      drift.length > 0 &&
      entry('discard', 'Restore the files as saved', 'after a preview', restore),
    state !== 'ready' && entry('sync', 'Refresh Savepoint', 'save it again with the files as they are', refresh),
  ].filter((item) => item !== false);
}

function driftEntries(file: SavepointFile, { drift, checkpoint }: SavepointReport): Entry[] {
  return drift.map((one) =>
    entry(CHANGE_ICONS[one.change], one.path, one.expected ? `${one.change}, as expected` : one.change, () =>
      // Without the Checkpoint, as in another clone, there is nothing to compare with.
      checkpoint
        ? compare(file, checkpoint, [one])
        : vscode.commands.executeCommand('vscode.open', fileUri(file.repository, one.path)),
    ),
  );
}

/** What needs attention comes first, since the end of the list is out of sight. */
function checkEntries(file: SavepointFile, { lines }: SavepointReport): Entry[] {
  return (['problem', 'note', 'ok'] as const)
    .flatMap((wanted) => lines.filter(({ level, label }) => level === wanted && !SHOWN_APART.includes(label)))
    .map(({ label, text, level, items }) => entry(LEVEL_ICONS[level], label, [text, ...items].join(' · '), open(file)));
}

export async function restoreSavepointFiles(cairn: Cairn, target: SavepointTarget): Promise<void> {
  const file = await chooseSavepoint(cairn, target);
  if (!file) return;
  const { repository, uri } = file;
  const { checkpoint, drift } = await cairn.core.call('loadSavepoint', repository.root, uri.fsPath);
  if (!checkpoint) {
    throw new CairnError('no-saved-files', 'This repository does not have the files that the Savepoint saved.', {
      hint: 'They are in a Checkpoint, which stays in the clone where it was made.',
    });
  }
  if (drift.length === 0) {
    notify('info', 'Nothing to change: no file has drifted.');
    return;
  }
  // A Savepoint that was written among the project's files is newer than its Checkpoint: a whole restore would delete it.
  const isApart = uri.fsPath === savepointUri(repository).fsPath;
  const paths = isApart ? undefined : drift.map(({ path }) => rootedPath(repository, path));
  await runRestore(cairn, repository, {
    plan: () => cairn.core.call('planRestore', repository.root, checkpoint, { paths }),
    words: () => ({ title: 'Restore the files as saved', confirm: 'Restore', done: 'Restored the files as saved' }),
  });
}

export async function openSavepoint(cairn: Cairn, target: SavepointTarget): Promise<void> {
  const file = await chooseSavepoint(cairn, target);
  if (!file) return;
  const { root } = file.repository;
  const id = await cairn.core.call('savepointHolder', root, file.uri.fsPath);
  await (id === undefined ? vscode.commands.executeCommand('vscode.open', file.uri) : openHandoff(cairn, { root, id }));
}

export async function copyHandoff(cairn: Cairn, target: SavepointTarget): Promise<void> {
  const file = await chooseSavepoint(cairn, target);
  if (!file) return;
  // What is copied is read from the disk.
  await saveIfEdited(file.repository, file.uri);
  await vscode.env.clipboard.writeText(await cairn.core.call('handoffText', file.repository.root, file.uri.fsPath));
  vscode.window.setStatusBarMessage('$(check) Handoff copied', 4000);
}

/** Opens the Savepoint as a Point recorded it, whatever has been saved since. */
export async function openHandoff(cairn: Cairn, point: PointTarget) {
  const repository = await chooseRepository(cairn, point);
  if (!repository) return;
  if (!(await cairn.core.call('hasHandoff', repository.root, point.id))) {
    notify('info', `This Savepoint was forgotten, so its Point no longer holds a ${SAVEPOINT_FILE}.`);
    return;
  }
  const uri = revisionUri(repository, point.id, `savepoint/${SAVEPOINT_FILE}`);
  const label = `${SAVEPOINT_FILE} (${shortId(point.id)})`;
  await vscode.commands.executeCommand('vscode.open', uri, { preserveFocus: point.preserveFocus }, label);
}
