import { SKIP_REASONS } from '../../checkpoints/model';
import { firstFew, plural } from '../../platform/text';
import { CHECKPOINT, isAnswer } from '../format/fields';
import { MAX_FILE_BYTES } from '../format/read';
import { CHANGES_DETAIL } from '../location';
import { escapeCode, escapeLine } from './escape';
import {
  bullets,
  CAPTURED_AT,
  field,
  FINGERPRINT,
  FINGERPRINT_APART,
  FULL_LIST,
  NOT_CAPTURED,
  optionalField,
  pathValue,
} from './fields';
import { isStaged, isUnstaged, type Change, type Snapshot } from './snapshot';

export const DETACHED = 'detached HEAD';
export const NO_COMMITS = 'no commits yet';

/** Each label that this file can write. */
export const SNAPSHOT_LABELS = [
  ...[CAPTURED_AT, 'Working directory', 'Git root', 'Branch', 'Short HEAD', 'Latest commit', '`git status --short`'],
  ...['', '--cached '].flatMap((side) => [`\`git diff ${side}--stat\``, `\`git diff ${side}--name-status\``]),
  ...[CHECKPOINT, FINGERPRINT, FINGERPRINT_APART, NOT_CAPTURED],
  ...['Changed', 'Created', 'Deleted', 'Moved', 'Staged', FULL_LIST],
];

/** A handoff is read into an agent's context, so a longer list goes to the detail file. */
const INLINE_CHANGES = 20;

const fitsInline = ({ changes }: Snapshot): boolean => changes.length <= INLINE_CHANGES;

function kindOf({ code, from, conflicted }: Change): string {
  if (conflicted) return 'Changed';
  if (code.includes('D')) return 'Deleted';
  if (from !== undefined) return 'Moved';
  return /[A?]/.test(code) ? 'Created' : 'Changed';
}

const pathsOf = ({ from, path }: Change): string => (from === undefined ? path : `${from} -> ${path}`);
const statusLine = (change: Change): string => escapeCode(`${change.code.trim()} ${pathsOf(change)}`);
const nameStatus = (side: 0 | 1) => (change: Change) => escapeCode(`${change.code.charAt(side)} ${pathsOf(change)}`);
const manifestLine = ({ from, path }: Change): string =>
  from === undefined ? pathValue(path) : `${pathValue(path)} - from ${pathValue(from)}`;

function changeList(snapshot: Snapshot, select: (change: Change) => boolean, line: (change: Change) => string): string {
  const changes = snapshot.changes.filter(select);
  if (changes.length === 0) return '';
  return fitsInline(snapshot) ? bullets(changes.map(line)) : `${plural(changes.length, 'file')}, in the full list`;
}

function branchValue(branch: string | undefined): string {
  if (branch === undefined) return DETACHED;
  return escapeCode(isAnswer(branch) ? branch : `refs/heads/${branch}`);
}

export function snapshotFields(snapshot: Snapshot): string[] {
  const { head, skipped } = snapshot;
  const notCaptured = firstFew(
    skipped.map(({ path, reason }) => `${pathValue(path)} - ${SKIP_REASONS[reason]}`),
    INLINE_CHANGES,
  );
  // The older validator refuses `none` in the three fields that say "no changes".
  return [
    field(CAPTURED_AT, snapshot.capturedAt),
    field('Working directory', escapeCode(snapshot.workingDirectory)),
    field('Git root', escapeCode(snapshot.root)),
    field('Branch', branchValue(snapshot.branch)),
    field('Short HEAD', head ? escapeCode(head.shortId) : NO_COMMITS),
    field('`git status --short`', changeList(snapshot, () => true, statusLine) || 'no changes'),
    field('`git diff --stat`', snapshot.unstagedStat || 'no changes'),
    field('`git diff --name-status`', changeList(snapshot, isUnstaged, nameStatus(1)) || 'no changes'),
    field('`git diff --cached --stat`', snapshot.stagedStat || 'none'),
    field('`git diff --cached --name-status`', changeList(snapshot, isStaged, nameStatus(0)) || 'none'),
    field('Latest commit', head ? escapeLine(`${head.shortId} ${head.subject}`.trim()) : NO_COMMITS),
    field(CHECKPOINT, escapeCode(snapshot.checkpoint)),
    field(FINGERPRINT, escapeCode(snapshot.fingerprint)),
    ...optionalField(FINGERPRINT_APART, snapshot.fingerprintApart ? escapeCode(snapshot.fingerprintApart) : ''),
    ...optionalField(NOT_CAPTURED, bullets(notCaptured)),
  ];
}

export function manifestFields(snapshot: Snapshot): string[] {
  const list = (label: string, select: (change: Change) => boolean): string =>
    field(label, changeList(snapshot, select, manifestLine) || 'none');
  return [
    ...['Changed', 'Created', 'Deleted', 'Moved'].map((kind) => list(kind, (change) => kindOf(change) === kind)),
    list('Staged', isStaged),
    ...optionalField(FULL_LIST, fitsInline(snapshot) ? '' : `\`${CHANGES_DETAIL}\``),
  ];
}

/** The text of the detail file, when the changes are too many for the Savepoint itself. */
export function renderChanges(snapshot: Snapshot): string | undefined {
  if (fitsInline(snapshot)) return undefined;
  const lines = ['# Changed files', '', 'Each with its code from `git status --short`; a dot means unchanged.', ''];
  let room = MAX_FILE_BYTES * 0.9;
  for (const [index, change] of snapshot.changes.entries()) {
    const line = `- ${escapeCode(`${change.code.replace(' ', '.')} ${pathsOf(change)}`)}`;
    room -= Buffer.byteLength(line) + 1;
    if (room < 0) {
      lines.push(`- and ${snapshot.changes.length - index} more, which the Checkpoint holds`);
      break;
    }
    lines.push(line);
  }
  return `${lines.join('\n')}\n`;
}
