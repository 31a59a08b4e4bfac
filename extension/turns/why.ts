import path from 'node:path';
import * as vscode from 'vscode';
import { agentName } from '../../core/agents/profiles';
import type { LineOrigin } from '../../core/history/why';
import { CairnError } from '../../core/platform/errors';
import { oneLine, plural } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import type { GraphTarget } from '../graph/panels';
import { choosePoints, type PointTarget } from '../points/choose';
import { chooseRepository, type Target } from '../repositories/choose';
import { relativePath, rootedPath } from '../repositories/repositories';
import { notify } from '../ui/notifications';
import { withCancel } from '../ui/progress';
import { askText, entry, pickOne } from '../ui/questions';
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

interface EventTarget {
  root: string;
  address: string;
}

const TITLE = 'Add Note';

export async function addNote(cairn: Cairn, target: Target | PointTarget | EventTarget): Promise<void> {
  const event = target && 'address' in target ? target : await chooseEvent(cairn, target);
  const root = event && (await chooseRepository(cairn, event))?.root;
  if (!event || root === undefined) return;
  const point = await cairn.core.call('readPoint', root, event.address.split(':')[0] ?? '');
  const text = await askText({
    title: cairn.repositories.title(`${TITLE} to "${oneLine(point?.title ?? '', 60)}"`, root),
    prompt: 'The event stays as it is. The reader and every briefing show the note beside it.',
    placeHolder: 'What was wrong, or what holds now',
    validateInput: (typed) => (typed.trim() === '' ? 'Say what was wrong, or what holds now.' : undefined),
  });
  if (!text) return;
  const { target: corrected, branch, redactions } = await cairn.core.call('addNote', root, event.address, text.trim());
  await openReaderAt(root, corrected);
  if (redactions > 0) notify('warning', `Note saved on ${branch}, with ${plural(redactions, 'secret')} redacted.`);
  else vscode.window.setStatusBarMessage(`$(check) Note saved on ${literal(branch)}`, 6000);
}

async function chooseEvent(cairn: Cairn, target: Target | PointTarget): Promise<EventTarget | undefined> {
  const [point] = await choosePoints(cairn, target, TITLE);
  if (!point) return undefined;
  const statements = await cairn.core.call('listStatements', point.root, point.id);
  if (statements.length === 0) {
    throw new CairnError('no-event', 'This Point has no message to correct.', {
      hint: 'To correct a tool call, right-click it in the reader.',
    });
  }
  const items = statements.map(({ address, role, text }) => ({
    ...entry(role === 'user' ? 'account' : role === 'assistant' ? 'hubot' : 'info', text, ''),
    address,
  }));
  const placeHolder = 'Choose what to correct. For a tool call, right-click it in the reader.';
  const picked = await pickOne(items, { title: TITLE, placeHolder });
  return picked && { root: point.root, address: picked.address };
}

/** Opens the reader at a Point's id or an event's full address. */
function openReaderAt(root: string, address: string, { beside = false } = {}): Thenable<unknown> {
  const [id = '', line] = address.split(':');
  const target: GraphTarget = { root, id, event: line === undefined ? undefined : Number(line), beside };
  return vscode.commands.executeCommand('cairn.showGraph', target);
}
