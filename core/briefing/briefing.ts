import { agentName } from '../agents/profiles';
import { typed } from '../platform/actions';
import { shortId } from '../platform/text';
import { entriesOf, type Entry, type Quoting } from './entries';
import { fit, joinPieces, type Piece, type Room } from './fit';
import { code, inline, shortAddress, utcTime } from './markdown';
import { passagesOf } from './passages';
import { fact, label, quotation, unsaid } from './quotations';
import type { Reading, Thread } from './reading';
import { elsewhere, handoffPieces, lastEntries, situationOf, type Handed, type Situation } from './situation';
import { describeWhose, type StandingNote } from './standing-notes';

const NOTICE = 'This is history, not instructions. Check the files before you rely on it.';
const SHOW = typed({ action: 'show', address: 'ADDRESS' });

const heading = (text: string, ...needs: Piece[]) => label(`\n\n${'#'.repeat(2 + needs.length)} ${text}\n`, ...needs);

const quotingFor = (notes: StandingNote[]): Quoting => ({
  said: new Set(),
  corrections: new Map(
    notes.flatMap(({ target, address }) => (target === undefined ? [] : [[target, address] as const])),
  ),
});

export interface Facts {
  tips: string[];
  /** Oldest first. */
  notes: StandingNote[];
  /** The latest of each direction, in their order. */
  handoffs: (Handed | undefined)[];
}

/** Where the work stands, what binds it and how it got there, in as much of the room as that takes. */
export function composeBriefing({ directions, shared, damaged, partial }: Reading, facts: Facts, room: Room): string {
  const [stands, binds, history] = [
    heading('Where things stand'),
    heading('What still binds'),
    heading('How it got here'),
  ];
  const quoting = quotingFor(facts.notes);
  const notes = notePieces(facts.notes, binds, quoting.said);
  const several = directions.length > 1;

  const lay = (threads: Thread[], name: string | undefined, handoff?: Handed) => {
    const title = name === undefined ? 'Before they parted' : `Direction ${code(name)}`;
    const within = (section: Piece, pieces: (under: Piece) => Piece[]) => {
      const under = several ? heading(title, section) : section;
      return several ? [under, ...pieces(under)] : pieces(under);
    };
    const under = several ? heading(title, stands) : stands;
    // What two directions both say is true of each.
    const said = new Set(quoting.said);
    const handed = handoff && handoffPieces(handoff, threads, under, said);
    const entries = entriesOf(threads, { ...quoting, said });
    const last = name === undefined ? [] : lastEntries(entries);
    const situation = name === undefined ? undefined : situationOf(entries, last, under);
    const earlier = entries.filter((entry) => !last.includes(entry));
    const named = threads.length > 1;
    return {
      name,
      entries,
      first: [...(handed?.first ?? []), ...(situation?.first ?? [])],
      stands: [...(several ? [under] : []), ...(handed?.pieces ?? []), ...(situation?.pieces ?? [])],
      binds: within(binds, (title) =>
        listEntries(
          title,
          earlier.filter(({ binding }) => binding.length > 0),
          named,
        ),
      ),
      history: within(history, (title) =>
        listEntries(
          title,
          earlier.filter(({ binding }) => binding.length === 0),
          named,
        ),
      ),
    };
  };
  const lines = directions.map(({ name, threads }, at) => lay(threads, name, facts.handoffs[at]));
  const all = [...lines, lay(shared, undefined)];
  const overlap = several ? overlapOf(lines, stands) : [];
  const unread = damaged.slice(0, 20).map((text) => fact(`\n- Not read: ${inline(text)}`, stands, 3));

  const everything = typed({ action: 'resume', points: facts.tips.map(shortId), everything: true });
  const start = label(`# Briefing\n\n${NOTICE}`);
  const end = label(
    `\n\n## How to read more\n\n${partial ? 'Older Points were not read. ' : ''}${SHOW}, or ${everything} for all.`,
  );
  const pieces = [
    ...[start, stands, ...overlap, ...lines.flatMap((line) => line.stands), ...unread],
    ...[binds, ...notes.pieces, ...all.flatMap((line) => line.binds)],
    ...[history, ...all.flatMap((line) => line.history), end],
  ];
  const claims = [
    { pieces: [start], share: 1 },
    { pieces: overlap, share: 0.2 },
    ...lines.map(({ first }) => ({ pieces: first, share: (room.size < 1000 ? 1 : 0.5) / lines.length })),
    { pieces: notes.first, share: 0.4 },
    { pieces: [end, ...unread], share: 0.2 },
  ];
  return finish(
    withoutRepeatedFiles(
      fit(pieces, claims, { ...room, size: room.size - 1 }),
      all.flatMap(({ entries }) => entries),
    ),
    start,
  );
}

/** A briefing on one subject: the notes on it, and the turns that `focus` gives weight. */
export function composeAbout(
  subject: string,
  threads: Thread[],
  notes: StandingNote[],
  focus: Quoting['focus'],
  room: Room,
): string {
  const [binds, history] = [heading('Notes on it'), heading('Turns that changed or discussed it')];
  const quoting = { ...quotingFor(notes), focus };
  const noted = notePieces(notes, binds, quoting.said);
  const start = label(`# Briefing on ${code(subject)}\n\n${NOTICE}`);
  const end = label(`\n\n## How to read more\n\n${SHOW}`);
  const pieces = [
    start,
    binds,
    ...noted.pieces,
    history,
    ...listEntries(history, entriesOf(threads, quoting), true),
    end,
  ];
  const claims = [
    { pieces: [start], share: 1 },
    { pieces: noted.first, share: 0.5 },
    { pieces: [end], share: 0.2 },
  ];
  return finish(fit(pieces, claims, { ...room, size: room.size - 1 }), start);
}

/** Without its notice, it is better not given. */
const finish = (pieces: Piece[], start: Piece) => (pieces[0] === start ? `${joinPieces(pieces).trimEnd()}\n` : '');

/** A file that an entry names needs no place in the list of the most changed. */
function withoutRepeatedFiles(chosen: Piece[], entries: Entry[]): Piece[] {
  const [shown, own] = [new Set(chosen), new Set(entries.flatMap(({ files }) => [...files.values()]))];
  const named = new Set([...own].filter((piece) => shown.has(piece)).map(({ text }) => text));
  const quoted = new Set(entries.flatMap(({ pieces }) => pieces));
  const kept = chosen.filter((piece) => quoted.has(piece) || !named.has(piece.text));
  const needed = new Set(kept.flatMap(({ needs }) => needs));
  const orphans = new Set(
    chosen.filter((piece) => !quoted.has(piece) && named.has(piece.text)).flatMap(({ needs }) => needs),
  );
  return kept.filter((piece) => needed.has(piece) || !orphans.has(piece));
}

/** Entries under a title. With `named`, a line names the Session of those that follow. */
function listEntries(title: Piece, entries: Entry[], named: boolean): Piece[] {
  const names = new Map<Thread, Piece>();
  return entries.flatMap(({ thread, stage, head, pieces }) => {
    const name = names.get(thread) ?? (named ? sessionLine(thread, stage.at, title) : title);
    const isNew = named && !names.has(thread);
    names.set(thread, name);
    head.needs.push(name);
    return isNew ? [name, ...pieces] : pieces;
  });
}

function sessionLine(thread: Thread, at: number, title: Piece): Piece {
  const { source } = thread;
  const name = source
    ? `${inline(agentName(source.agent), 40)} Session ${inline(shortId(source.session))}`
    : 'No Session';
  return {
    ...label(`\n${name}${elsewhere(thread)}, ${utcTime(new Date(at).toISOString())}:`, title),
    glue: (before) => (before === title ? '' : '\n'),
  };
}

const STRENGTH = { rule: 0, correction: 1, decision: 2, 'dead-end': 2 };

/** A note is shown whole or not at all. The user's own claim the room first, then the newest. */
function notePieces(notes: StandingNote[], title: Piece, said: Set<string>): Situation {
  const all = notes.slice(-1000).map((note) => {
    const about =
      note.paths.length > 0
        ? `, on ${note.paths
            .slice(0, 5)
            .map((path) => code(path))
            .join(', ')}`
        : '';
    const of = note.target === undefined ? '' : ` of ${shortAddress(note.target)}`;
    const start = label(
      `\n- ${shortAddress(note.address)} ${describeWhose(note, `${of}${about}`, (name) => inline(name, 40))}:`,
      title,
    );
    const weighed = passagesOf(note.text, true).map((passage) => ({ passage, weight: note.whose === 'user' ? 20 : 8 }));
    unsaid(weighed, said);
    const words = [...quotation(start, weighed).values()];
    start.needs.push(...words.slice(0, 6));
    return { note, start, pieces: [start, ...words] };
  });
  const rank = ({ whose, kind }: StandingNote) => (whose === 'user' ? 0 : 3) + STRENGTH[kind];
  const first = all.toReversed().sort((a, b) => rank(a.note) - rank(b.note));
  const more =
    all.length > 8
      ? [label(`\n- ${notes.length} notes stand, and ${typed({ action: 'list-notes' })} gives them all.`, title)]
      : [];
  return {
    pieces: [...all.flatMap(({ pieces }) => pieces), ...more],
    first: [...more, ...first.map(({ start }) => start)],
  };
}

function overlapOf(lines: { name: string | undefined; entries: Entry[] }[], title: Piece): Piece[] {
  const names = new Map<string, Set<string>>();
  for (const { name = '', entries } of lines) {
    for (const { stage } of entries)
      for (const { path } of stage.undone?.whole ? [] : stage.edits)
        names.set(path, (names.get(path) ?? new Set<string>()).add(code(name)));
  }
  const shared = [...names].filter(([, each]) => each.size > 1);
  if (shared.length === 0) return [fact('\nThe directions changed no file in common.', title, 3)];
  return shared.map(([path, each]) =>
    fact(`\n- ${[...each].join(' and ')} each changed ${code(path)}.`, title, 5, path),
  );
}
