import * as vscode from 'vscode';
import { shortAddress } from '../../core/briefing/markdown';
import { CairnError } from '../../core/platform/errors';
import { plural } from '../../core/platform/text';
import type { Cairn } from '../cairn';
import { choosePoints, type PointTarget } from '../points/choose';
import { chooseRepository, type Target } from '../repositories/choose';
import { entry } from '../ui/entries';
import { notify } from '../ui/notifications';
import { askText, pickOne } from '../ui/questions';
import { literal } from '../ui/text';
import { openReaderAt } from './reader';

interface EventTarget {
  root: string;
  address: string;
}

const TITLE = 'Add Note';

export async function addNote(cairn: Cairn, target: Target | PointTarget | EventTarget): Promise<void> {
  const event = target && 'address' in target ? target : await chooseEvent(cairn, target);
  const root = event && (await chooseRepository(cairn, event))?.root;
  if (!event || root === undefined) return;
  const text = await askText({
    title: literal(`${TITLE} to ${shortAddress(event.address)}`),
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
