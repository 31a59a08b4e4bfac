import * as vscode from 'vscode';
import { oneLine, plural } from '../../core/platform/text';
import type { ReportLine, SavepointDrift, SavepointReport } from '../../core/savepoints/report';
import type { Cairn } from '../cairn';
import { fileUri } from '../repositories/repositories';
import { CHANGE_ICONS, compareWithFiles } from '../revisions/compare';
import { withStatus } from '../ui/commands';
import { literal } from '../ui/text';
import { chooseSavepoint, type SavepointFile, type SavepointTarget } from './locate';

/** More drifted files than this open only on request. */
const OPENED_AT_ONCE = 50;

const VERDICTS: Record<SavepointReport['state'], string> = {
  ready: 'Savepoint is ready to resume',
  drifted: 'Savepoint has drifted',
  blocked: 'Savepoint is blocked',
};

const LEVEL_ICONS: Record<ReportLine['level'], string> = { ok: 'check', note: 'info', problem: 'warning' };

interface Entry extends vscode.QuickPickItem {
  choose?: () => Thenable<unknown>;
}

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
    ...section('Checks', report.lines.filter(({ label }) => label !== 'Next action').map(lineEntry)),
  ];
  const chosen = await vscode.window.showQuickPick(entries, {
    title: VERDICTS[report.state],
    placeHolder: oneLine(report.goal, 200),
    matchOnDescription: true,
    // The diff editor takes the focus when it has loaded.
    ignoreFocusOut: true,
  });
  await chosen?.choose?.();
}

const compare = ({ repository }: SavepointFile, checkpoint: string, drift: SavepointDrift[]) =>
  compareWithFiles(repository, { id: checkpoint, name: 'Savepoint' }, drift);

const section = (label: string, entries: Entry[]): Entry[] =>
  entries.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...entries] : [];

function entry(icon: string, label: string, description: string, choose?: Entry['choose']): Entry {
  const shown = (text: string) => literal(oneLine(text, 300));
  return { iconPath: new vscode.ThemeIcon(icon), label: shown(label), description: shown(description), choose };
}

function nextEntries(file: SavepointFile, { state, nextAction, checkpoint, drift }: SavepointReport): Entry[] {
  const run = (command: string) => () => vscode.commands.executeCommand(command, file.uri);
  return [
    checkpoint !== null &&
      drift.length > 0 &&
      entry('diff-multiple', 'Review the Drift', plural(drift.length, 'file'), () => compare(file, checkpoint, drift)),
    entry('arrow-right', 'Next action', nextAction, run('vscode.open')),
    state !== 'ready' &&
      entry('sync', 'Refresh Savepoint', 'save it again with the files as they are', run('cairn.refreshSavepoint')),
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

function lineEntry({ label, text, level, items }: ReportLine): Entry {
  const detail = level === 'ok' || items.length === 0 ? undefined : literal(oneLine(items.join(' · '), 300));
  return { ...entry(LEVEL_ICONS[level], label, text), detail };
}
