import type { NoteKind, SessionEvent } from '../agents/session';
import { userIdentity } from '../git/fast-import';
import { listRefs } from '../git/refs';
import type { Repo } from '../git/repo';
import { shortHash } from '../platform/hash';
import { addressOf, streamEvents } from '../points/events';
import type { Point } from '../points/log';
import { beyond } from '../points/noted';
import { DEFAULT_BRANCH, REMOTE_REFS } from '../points/refs';
import { markers } from '../state/store';
import { keyOf } from './quotations';

export interface StandingNote {
  address: string;
  kind: NoteKind;
  text: string;
  /** The files and folders that it is about, from the root. */
  paths: string[];
  /** Only the user's own binds. */
  whose: 'user' | 'agent' | 'teammate';
  author: string;
  createdAt: string;
  /** The Point branch that it was saved for. */
  branch: string | null;
  /** The address of the event that it corrects, and of the note that it takes the place of. */
  target?: string | undefined;
  replaces?: string | undefined;
}

const KIND_WORDS = { rule: 'rule', decision: 'decision', 'dead-end': 'dead end', correction: 'correction' };

/** As in "The user's rule". `detail` follows the kind. */
export function describeWhose(
  { whose, kind, author }: StandingNote,
  detail = '',
  name: (text: string) => string = String,
): string {
  const what = KIND_WORDS[kind] + detail;
  if (whose === 'user') return `The user's ${what}${kind === 'rule' ? ', binding' : ''}`;
  return `${whose === 'agent' ? `An agent's ${what}` : `A teammate's ${what}, fetched from ${name(author)}`}, not binding`;
}

/** A fetched Point can say anything, its author included, so a file outside Git says who wrote what here. */
const markerOf = (role: string, content: string) => shortHash(`${role}\0${content}`);

export const recordNotedHere = (repo: Repo, role: SessionEvent['role'], content: string): Promise<void> =>
  markers(repo, 'notedHere').add(markerOf(role, content));

export function notedHereBy(repo: Repo, content: string): 'user' | 'agent' | undefined {
  const here = markers(repo, 'notedHere');
  if (here.has(markerOf('assistant', content))) return 'agent';
  return here.has(markerOf('user', content)) ? 'user' : undefined;
}

export const contentOf = ({ id, kind, text, paths }: SessionEvent): string => JSON.stringify([id, kind, text, paths]);

export const factsOf = ({ author, createdAt, manifest }: Point) => ({
  author,
  createdAt,
  branch: manifest?.branch ?? null,
});

/** What these `note` Points say. */
export async function readNotes(repo: Repo, points: Point[]): Promise<StandingNote[]> {
  const notes: StandingNote[] = [];
  /** From before notes had a kind, or a record of where they were written. */
  const unrecorded = new Map<StandingNote, string>();
  let at = 0;
  for await (const { id, events } of streamEvents(
    repo,
    points.map((point) => point.id),
  )) {
    const facts = factsOf(points[at++] as Point);
    for (const [index, event] of events.entries()) {
      const {
        type,
        role,
        text,
        target,
        replaces,
        paths = [],
        kind = target === undefined ? 'decision' : 'correction',
      } = event;
      if (type !== 'note') continue;
      const whose = notedHereBy(repo, contentOf(event)) ?? 'teammate';
      const note = { address: addressOf(id, index), kind, text, paths, whose, ...facts, target, replaces } as const;
      if (event.kind === undefined && target !== undefined && facts.author === userIdentity(repo).name)
        unrecorded.set(note, role);
      notes.push(note);
    }
  }
  if (unrecorded.size === 0) return notes;
  const fetched = [...(await listRefs(repo, REMOTE_REFS)).values()];
  const ids = [...unrecorded.keys()].map(pointOf);
  const local = fetched.length > 0 ? await beyond(repo, ids, fetched) : new Set(ids);
  for (const [note, role] of unrecorded) if (local.has(pointOf(note))) note.whose = role === 'user' ? 'user' : 'agent';
  return notes;
}

const pointOf = ({ address }: StandingNote) => address.replace(/:.*/, '');

/**
 * Those that no other has replaced, oldest first. What one Savepoint takes over from another counts once, as the first
 * had it, so that nobody's words become the user's by being carried along.
 */
export function standingAmong(notes: StandingNote[]): StandingNote[] {
  const own = new Set(notes.flatMap(({ whose, address }) => (whose === 'user' ? address : [])));
  // Nobody lifts the user's rule from another clone.
  const replaced = new Set(
    notes.flatMap(({ whose, replaces = '' }) => (whose === 'teammate' && own.has(replaces) ? [] : replaces)),
  );
  const seen = new Set<string>();
  const oldestFirst = notes.toSorted((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
  return oldestFirst.filter(({ address, text }) => {
    const isRepeat = address.includes('.') && seen.has(keyOf(text));
    seen.add(keyOf(text));
    return !isRepeat && !replaced.has(address);
  });
}

/** Whether one path is the other, or a folder that holds it. */
const touches = (a: string, b: string) =>
  a === b || a === '' || b === '' || a.startsWith(`${b}/`) || b.startsWith(`${a}/`);

export const isTiedTo = ({ paths }: StandingNote, files: Iterable<string>): boolean =>
  paths.length > 0 && [...files].some((file) => paths.some((path) => touches(path, file)));

/** What some work is: the Points that it ends in, those of them that were read, and the files in question. */
export interface Work {
  tips: string[];
  points: Pick<Point, 'id' | 'manifest'>[];
  files: Set<string>;
}

/** The notes of `master` and of the work's own history, and any others that are tied to its files or its events. */
export async function notesFor(
  repo: Repo,
  notes: StandingNote[],
  { tips, points, files }: Work,
): Promise<StandingNote[]> {
  const read = new Set(points.map(({ id }) => id));
  const branches = new Set([
    DEFAULT_BRANCH,
    ...points.flatMap(({ id, manifest }) => (tips.includes(id) && manifest?.branch) || []),
  ]);
  const isPlain = (note: StandingNote) =>
    branches.has(note.branch ?? '') ||
    read.has(pointOf(note)) ||
    read.has(note.target?.replace(/:.*/, '') ?? '') ||
    isTiedTo(note, files);
  const others = notes.filter((note) => !isPlain(note));
  const elsewhere = await beyond(repo, others.map(pointOf), tips);
  return notes.filter((note) => !others.includes(note) || !elsewhere.has(pointOf(note)));
}
