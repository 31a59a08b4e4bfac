import path from 'node:path';
import * as vscode from 'vscode';
import { agentName } from '../../core/agents/profiles';
import type { LineOrigin } from '../../core/history/blame';
import { CairnError } from '../../core/platform/errors';
import { oneLine } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import type { GraphTarget } from '../graph/panels';
import { chooseRepository } from '../repositories/choose';
import { relativePath, rootedPath } from '../repositories/repositories';
import { notify } from '../ui/notifications';
import { withCancel } from '../ui/progress';
import { literal } from '../ui/text';

/** The menu of a line number names its line. The editor's own menu has moved the cursor there, and gives only the file. */
type LineTarget = { uri: vscode.Uri; lineNumber: number } | vscode.Uri | undefined;

export async function whyLine(cairn: Cairn, target: LineTarget): Promise<void> {
  const { document, line } = await chooseLine(target);
  const repository = await chooseRepository(cairn, document.uri);
  if (!repository) return;
  const { root } = repository;
  const place = `line ${line} of ${path.basename(document.fileName)}`;
  if (document.lineAt(line - 1).isEmptyOrWhitespace) {
    notify('info', `There is nothing on ${place}. Choose a line with text.`);
    return;
  }
  const file = rootedPath(repository, relativePath(repository, document.uri));
  const query = { file, line, text: document.isDirty ? document.getText() : undefined };
  const origin = await withCancel('Tracing the line', (signal) =>
    cairn.core.callWith({ signal }, 'whyLine', root, query),
  );
  if (!origin) {
    notify('info', `No agent is known to have written ${place}.`);
    return;
  }
  await openReaderAt(root, origin.address ?? origin.point, { beside: true });
  announce(place, origin);
}

async function chooseLine(target: LineTarget): Promise<{ document: vscode.TextDocument; line: number }> {
  const editor = vscode.window.activeTextEditor;
  const chosen =
    target && 'lineNumber' in target
      ? { document: await vscode.workspace.openTextDocument(target.uri), line: target.lineNumber }
      : editor && { document: editor.document, line: editor.selection.active.line + 1 };
  if (chosen?.document.uri.scheme === 'file') return chosen;
  throw new CairnError('unknown-line', 'Put the cursor on a line of a file in the repository first.');
}

/** The reader shows the prompt, and a notification would cover it. Only a doubt is worth one. */
function announce(place: string, { agent, prompt, concurrent }: LineOrigin): void {
  const writer = `${agent === null ? 'An agent' : oneLine(agentName(agent), 40)} wrote ${place}`;
  if (concurrent) notify('warning', `${writer}, or another Session that was active then.`);
  else if (prompt === null) notify('info', `${writer}. Its prompt was not recorded.`);
  else vscode.window.setStatusBarMessage(`$(comment) ${literal(writer)}`, 10_000);
}

/** What shows a Point's id, or an event's full address, in the reader. */
export function readerTarget(root: string, address: string, beside = false): GraphTarget {
  const [id = '', line] = address.split(':');
  return { root, id, event: line === undefined ? undefined : parseInt(line), beside };
}

export function openReaderAt(root: string, address: string, { beside = false } = {}): Thenable<unknown> {
  return vscode.commands.executeCommand('cairn.showGraph', readerTarget(root, address, beside));
}
