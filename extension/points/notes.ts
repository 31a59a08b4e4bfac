import * as vscode from 'vscode';
import type { NoteKind } from '../../core/agents/session';
import { describeWhose, type StandingNote } from '../../core/briefing/standing-notes';
import { CairnError } from '../../core/platform/errors';
import { oneLine, plural } from '../../core/platform/text';
import { NOTE_ICONS, NOTE_NAMES } from '../../core/points/graph/model';
import type { Cairn } from '../cairn';
import { chooseRepository, type Target } from '../repositories/choose';
import { relativePath, rootedPath, type Repository } from '../repositories/repositories';
import { openReaderAt } from '../turns/why';
import { notify } from '../ui/notifications';
import { askText, entry, pickOne } from '../ui/questions';
import { fullTime, literal } from '../ui/text';
import type { Row } from '../ui/tree';
import type { ArgumentsOf } from '../worker/operations';
import { choosePoints, isPointTarget, type PointTarget } from './choose';

const KINDS: Record<NoteKind, { label: string; about: string; placeHolder: string }> = {
  correction: {
    label: 'Correction',
    about: 'Something that was said is wrong, or no longer holds',
    placeHolder: 'What was wrong, or what holds now',
  },
  rule: {
    label: 'Rule',
    about: 'Binds every agent in this repository',
    placeHolder: 'What to do, or never to do',
  },
  decision: {
    label: 'Decision',
    about: 'A choice that was made for a reason',
    placeHolder: 'What was chosen, and why',
  },
  'dead-end': {
    label: 'Dead End',
    about: 'An approach that failed',
    placeHolder: 'What was tried, and why it failed',
  },
};

interface NoteRow extends Row {
  note: StandingNote;
}

export const notesRow = (repository: Repository, notes: StandingNote[]): Row => ({
  repository,
  item: {
    id: `${repository.root}:notes`,
    label: 'Notes',
    description: String(notes.length),
    tooltip: 'The rules, decisions, dead ends and corrections that briefings carry',
    iconPath: new vscode.ThemeIcon('notebook'),
    contextValue: 'notes',
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
  },
  children: (limit) =>
    Promise.resolve(
      notes
        .toReversed()
        .slice(0, limit)
        .map((note) => noteRow(repository, note)),
    ),
});

function noteRow(repository: Repository, note: StandingNote): NoteRow {
  const { address, kind, text, paths, whose, author, createdAt } = note;
  const [id, line = ''] = address.split(':');
  const by = { user: 'yours', agent: "an agent's", teammate: `from ${author}` }[whose];
  return {
    repository,
    note,
    item: {
      id: `${repository.root}:note:${address}`,
      label: oneLine(text, 200),
      description: [NOTE_NAMES[kind], by, ...paths.slice(0, 2)].join(' · '),
      tooltip: [text, describeWhose(note), ...paths, fullTime(createdAt)].join('\n'),
      iconPath: new vscode.ThemeIcon(NOTE_ICONS[kind]),
      contextValue: 'note',
      command: {
        title: 'Open',
        command: 'cairn.showGraph',
        arguments: [{ root: repository.root, id, event: parseInt(line) }],
      },
    },
  };
}

interface EventTarget {
  root: string;
  address: string;
}

const TITLE = 'Add Note';
const QUOTED = 80;

/** On an event, on a file or what is selected in it, or on the repository as a whole. */
export async function addNote(cairn: Cairn, target: Target | PointTarget | EventTarget): Promise<void> {
  const repository = await chooseRepository(cairn, target);
  if (!repository) return;
  const { root } = repository;
  const file = target instanceof vscode.Uri ? relativePath(repository, target) : undefined;
  let address = target && 'address' in target ? target.address : undefined;
  const onPoint = address === undefined && isPointTarget(target);
  const title = cairn.repositories.title(file ? `${TITLE} on ${file}` : TITLE, root);
  const kind = onPoint ? 'correction' : await chooseKind(title, address !== undefined, file === undefined);
  if (kind === 'correction') address ??= await chooseEvent(cairn, onPoint ? target : { root });
  if (kind === undefined || (kind === 'correction' && address === undefined)) return;

  const point =
    address === undefined ? undefined : await cairn.core.call('readPoint', root, address.split(':')[0] ?? '');
  const value = target instanceof vscode.Uri ? selectionIn(target) : '';
  const text = await askNote(
    point ? cairn.repositories.title(`${TITLE} to "${oneLine(point.title, 60)}"`, root) : title,
    kind,
    value,
  );
  if (text === undefined) return;
  await save(cairn, root, { address, kind, text, paths: file === undefined ? [] : [rootedPath(repository, file)] });
  if (address !== undefined) await openReaderAt(root, address);
}

export async function replaceNote(cairn: Cairn, { repository: { root }, note }: NoteRow): Promise<void> {
  await chooseRepository(cairn, { root });
  const text = await askNote(cairn.repositories.title('Replace Note', root), note.kind, oneLine(note.text));
  if (text !== undefined) await save(cairn, root, { text, replaces: note.address });
}

async function chooseKind(title: string, ofEvent: boolean, mayCorrect: boolean): Promise<NoteKind | undefined> {
  const lasting: NoteKind[] = ['decision', 'rule', 'dead-end'];
  const kinds: NoteKind[] = ofEvent ? ['correction', ...lasting] : mayCorrect ? [...lasting, 'correction'] : lasting;
  const items = kinds.map((noteKind) => ({
    ...entry(NOTE_ICONS[noteKind], KINDS[noteKind].label, KINDS[noteKind].about),
    noteKind,
  }));
  return (await pickOne(items, { title, placeHolder: 'What kind of note is it?' }))?.noteKind;
}

/** Line numbers go stale, so a note names its place by the code itself. */
function selectionIn(file: vscode.Uri): string {
  const editor = vscode.window.activeTextEditor;
  const selected = editor?.document.uri.toString() === file.toString() ? editor.document.getText(editor.selection) : '';
  const [line = ''] = selected.trim().split('\n');
  return line === '' ? '' : `\`${oneLine(line, QUOTED)}\`: `;
}

async function askNote(title: string, kind: NoteKind, value: string): Promise<string | undefined> {
  const { placeHolder } = KINDS[kind];
  const text = await askText({
    title,
    prompt: `${placeHolder}. Every later briefing carries it.`,
    placeHolder,
    value,
    valueSelection: [value.length, value.length],
    validateInput: (typed) => (typed.trim() === '' ? 'The note is empty.' : undefined),
  });
  return text?.trim();
}

async function save(cairn: Cairn, root: string, ...request: ArgumentsOf<'addNote'>): Promise<void> {
  const { branch, redactions } = await cairn.core.call('addNote', root, ...request);
  if (redactions > 0) notify('warning', `Note saved on ${branch}, with ${plural(redactions, 'secret')} redacted.`);
  else vscode.window.setStatusBarMessage(`$(check) Note saved on ${literal(branch)}`, 6000);
}

async function chooseEvent(cairn: Cairn, target: Target | PointTarget): Promise<string | undefined> {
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
  return (await pickOne(items, { title: TITLE, placeHolder }))?.address;
}
