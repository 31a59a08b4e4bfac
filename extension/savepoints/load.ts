import * as vscode from 'vscode';
import { oneLine, plural } from '../../core/platform/text';
import type { ReportLine, SavepointDrift, SavepointReport } from '../../core/savepoints/report';
import type { Cairn } from '../cairn';
import { fileUri } from '../repositories/repositories';
import { CHANGE_ICONS, compareSides, WORKING_TREE } from '../revisions/compare';
import { withStatus } from '../ui/commands';
import { entry, type Entry, section } from '../ui/entries';
import { pickOne } from '../ui/questions';
import { describeBlocker } from './blockers';
import { chooseSavepoint, type SavepointFile, type SavepointTarget } from './locate';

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
      report.reasons.map((reason) => entry('circle-slash', describeBlocker(reason), '', open(file))),
    ),
    ...section('Checks', checkEntries(file, report)),
  ];
  const chosen = await pickOne(entries, {
    title: VERDICTS[report.state],
    placeHolder: `Goal: ${oneLine(report.goal, 200)}`,
    matchOnDescription: true,
    // The diff editor takes the focus when it has loaded.
  });
  await chosen?.choose?.();
}

const compare = ({ repository }: SavepointFile, checkpoint: string, drift: SavepointDrift[]) =>
  compareSides(repository, { id: checkpoint, name: 'Savepoint' }, WORKING_TREE, drift);

const open = (file: SavepointFile) => () => vscode.commands.executeCommand('vscode.open', file.uri);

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
