import { gapsBetween, type Gap } from '../platform/lines';
import { redact } from '../redaction/redact';

// What a Point keeps of the lines that a turn wrote, so that they can be recognised in any later file without their
// text: in another clone, after a formatter, or in another place.

/**
 * Stands for a line whatever its spacing: a hash times 4096, plus its length. It is taken after redaction, so it cannot
 * confirm a guess at a secret.
 */
export type Key = number;

/** What a formatter leaves of a line. Besides spacing and quotes, it chooses Markdown's marks and an arrow's brackets. */
export function bare(line: string): string {
  const marked = line.includes('*')
    ? line.replace(/^\s*\* /, '-').replace(/(?<![^\s(])\*(\w(?:[^*]{0,200}[^\s*])?)\*(?![\w*])/g, '_$1_')
    : line;
  const text = marked.replace(/[\s,;\ufeff]+/g, '').replace(/["`]/g, "'");
  if (text.includes(')=>')) return text.replace(/\(([\w$]+)\)=>/g, '$1=>');
  return /^\|[-:|]+$/.test(text) ? text.replace(/-+/g, '-') : text;
}

const LENGTHS = 4096;

/** 32-bit FNV-1a, which can be carried on from one line into the next. */
export function hashOn(text: string, hash = 0x811c9dc5): number {
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}

export const keyFrom = (hash: number, length: number): Key => (hash >>> 0) * LENGTHS + Math.min(length, LENGTHS - 1);

export const keyOfBare = (text: string): Key => keyFrom(hashOn(text), text.length);

export const keyOf = (line: string): Key => keyOfBare(bare(redact(line).text));

/** The same for a line whose `bare` form is at hand. */
function keyOfKnown(line = '', bared = ''): Key {
  const { text } = redact(line);
  return keyOfBare(text === line ? bared : bare(text));
}

export const weightOf = (key: Key): number => key % LENGTHS;

/** With this many characters, text is unlikely to have been written twice by chance. */
export const DISTINCTIVE = 16;

/** A line of this length says something by itself. */
export const TELLING = 8;

/** The start and the end of a file count as lines. */
export const [START, END] = [keyFrom(1, TELLING), keyFrom(2, TELLING)];

/** For each of these `bare` lines that only ends a block, where the block begins. */
export function openersOf(lines: string[]): Map<number, number> {
  const [openers, open] = [new Map<number, number>(), [] as number[]];
  for (const [at, line] of lines.entries()) {
    let opener: number | undefined;
    for (const bracket of line.replace(/'[^']*'/g, '').match(/[()[\]{}]/g) ?? []) {
      if ('([{'.includes(bracket)) open.push(at);
      else opener = open.pop();
    }
    if (opener !== undefined && /^[)\]}]+$/.test(line)) openers.set(at, opener);
  }
  return openers;
}

/** `+` was written, `*` was written but stood elsewhere in the file already, `-` was removed, and `=` stood beside them. */
export type Mark = '+' | '*' | '-' | '=';

/** Neighbouring lines that a turn changed. */
export interface Hunk {
  /** Where its first line stood afterwards, counting `START`. Undefined where only an edit call tells of it. */
  at: number | undefined;
  /** A whole file was written over, so any of its lines may have been there before. */
  isOver?: boolean;
  lines: { mark: Mark; key: Key }[];
}

/** As in `12 =1x9k +7ab3 -c0f`, with `?` for no place and `!` for a file that was written over. */
const encode = ({ at, isOver, lines }: Hunk): string =>
  [isOver ? '!' : (at ?? '?'), ...lines.map(({ mark, key }) => mark + key.toString(36))].join(' ');

/** The whole trace of a change that is binary, or too large to trace. */
export const WITHHELD = '?';

/** A fetched Point can hold anything, and what is no line is left out. */
export function decodeHunk(text: string): Hunk {
  const [place = '', ...words] = text.split(' ');
  const lines = words.flatMap((word) =>
    /^[-+*=][\da-z]{1,9}$/.test(word) ? { mark: word[0] as Mark, key: parseInt(word.slice(1), 36) } : [],
  );
  return { at: /^\d{1,9}$/.test(place) ? Number(place) : undefined, isOver: place === '!', lines };
}

/** One file before and after. A `part` is a piece of it, and `over` has a `before` that is not known. */
export interface Rewrite {
  before: string[];
  after: string[];
  kind?: 'part' | 'over';
}

const CONTEXT = 3;
/** A formatter spreads a line over this many at most. */
export const MAX_WRAPPED = 16;

/** Where a formatter put brackets around a value only to spread it over these `bare` lines: the one line that they were. */
export function unbracketed(lines: string[], first: number, last: number): string | undefined {
  const opening = lines[first] ?? '';
  if (lines[last] !== ')' || !/(?:^return|=>?)\($/.test(opening)) return undefined;
  return opening.slice(0, -1) + lines.slice(first + 1, last).join('');
}

interface Difference extends Rewrite {
  old: string[];
  now: string[];
  gaps: Gap[];
  /** The places in `old` and `now` of the lines that were only moved or wrapped anew. */
  left: Set<number>;
  arrived: Set<number>;
}

/** The hunks of each of one turn's files. A line that it only indented, wrapped or moved, also between files, is in none. */
export function traceRewrites(rewrites: Rewrite[]): string[][] {
  const differences = rewrites.map(differenceOf);
  findMoves(differences);
  findWraps(differences);
  return differences.map((each) => hunksOf(each).map(encode));
}

function differenceOf(rewrite: Rewrite): Difference {
  const [old, now] = [rewrite.before.map(bare), rewrite.after.map(bare)];
  const gaps = gapsBetween(old, now);
  return { ...rewrite, old, now, gaps, left: new Set(), arrived: new Set() };
}

function range(from: number, to: number): number[] {
  const places: number[] = [];
  for (let at = from; at < to; at++) places.push(at);
  return places;
}

const removedIn = ({ gaps }: Difference) => gaps.flatMap(([start, end]) => range(start, end));
const addedIn = ({ gaps }: Difference) => gaps.flatMap(([, , start, end]) => range(start, end));

function findMoves(differences: Difference[]): void {
  const removed = new Map<string, { from: Difference; at: number }[]>();
  for (const from of differences) {
    for (const at of removedIn(from)) {
      const line = from.old[at] ?? '';
      if (line.length >= TELLING && !removed.get(line)?.push({ from, at })) removed.set(line, [{ from, at }]);
    }
  }
  for (const to of removed.size > 0 ? differences : []) {
    for (const newAt of addedIn(to)) {
      if (to.arrived.has(newAt)) continue;
      const runs = (removed.get(to.now[newAt] ?? '') ?? []).slice(0, 20).map(({ from, at }) => {
        const fits = (step: number) =>
          from.old[at + step] !== undefined &&
          from.old[at + step] === to.now[newAt + step] &&
          !from.left.has(at + step) &&
          !to.arrived.has(newAt + step);
        let [first, end] = [0, 0];
        while (fits(end)) end++;
        while (end > 0 && fits(first - 1)) first--;
        return { from, at, steps: range(first, end) };
      });
      const [best] = runs.sort((a, b) => b.steps.length - a.steps.length);
      if (!best || best.steps.map((step) => to.now[newAt + step]).join('').length < DISTINCTIVE) continue;
      for (const step of best.steps) {
        best.from.left.add(best.at + step);
        to.arrived.add(newAt + step);
      }
    }
  }
}

/** One side of a file's difference: its lines, the places of those that the other side lacks, and those accounted for. */
type Side = [lines: string[], places: number[], done: Set<number>];

function findWraps(differences: Difference[]): void {
  for (const { old, now, gaps, left, arrived } of differences) {
    for (const [start, end, newStart, newEnd] of gaps) {
      if (
        start === end ||
        newStart === newEnd ||
        old.slice(start, end).join('') !== now.slice(newStart, newEnd).join('')
      )
        continue;
      for (const at of range(start, end)) left.add(at);
      for (const at of range(newStart, newEnd)) arrived.add(at);
    }
  }
  const removed = differences.map((each): Side => [each.old, removedIn(each), each.left]);
  const added = differences.map((each): Side => [each.now, addedIn(each), each.arrived]);
  findJoins(removed, added);
  findJoins(added, removed);
}

/** Accounts for each line of `wholes` that is several of `parts`, joined. */
function findJoins(wholes: Side[], parts: Side[]): void {
  const open = ([lines, places, done]: Side) =>
    places.flatMap((at) => (done.has(at) ? [] : [[lines[at] ?? '', { at, done }] as const]));
  const whole = new Map(wholes.flatMap(open));
  const lengths = new Set([...whole.keys()].map(({ length }) => length));
  for (const [lines, places, done] of whole.size > 0 ? parts : []) {
    for (const first of places) {
      let length = lines[first]?.length ?? 0;
      for (let last = first + 1; length > 0 && lines[last] && last < first + MAX_WRAPPED; last++) {
        length += lines[last]?.length ?? 0;
        const plain = unbracketed(lines, first, last);
        const match =
          (lengths.has(length) && whole.get(lines.slice(first, last + 1).join(''))) || (plain && whole.get(plain));
        if (!match || match.done.has(match.at)) continue;
        match.done.add(match.at);
        for (const each of range(first, last + 1)) done.add(each);
      }
    }
  }
}

/** The places of the lines that were written. Every block ends alike, so a diff may take one's end for another's. */
function writtenIn(difference: Difference): Set<number> {
  const { now, arrived } = difference;
  const written = new Set(addedIn(difference).filter((at) => !arrived.has(at)));
  for (const [at, opener] of written.size > 0 ? openersOf(now) : []) {
    const isNew = written.has(opener);
    if (isNew === written.has(at) || (isNew && !range(opener, at).every((each) => written.has(each)))) continue;
    for (const each of now[at + 1] === '' && written.has(at + 1) !== isNew ? [at, at + 1] : [at])
      written[isNew ? 'add' : 'delete'](each);
  }
  return written;
}

function hunksOf(difference: Difference): Hunk[] {
  const { before, after, kind, old, now, gaps, left } = difference;
  const [known, written] = [new Set(old), writtenIn(difference)];
  const edge = kind === 'part' ? 0 : 1;
  const keyAt = (at: number) => (at < 0 ? START : at < after.length ? keyOfKnown(after[at], now[at]) : END);
  return gaps.flatMap(([start, end, newStart, gapEnd], index) => {
    let newEnd = gapEnd;
    while (written.has(newEnd) && newEnd < (gaps[index + 1]?.[2] ?? Infinity)) newEnd++;
    const removed = range(start, end).filter((at) => !left.has(at));
    if (removed.length === 0 && !range(newStart, newEnd).some((at) => written.has(at))) return [];
    const [first, last] = [Math.max(-edge, newStart - CONTEXT), Math.min(after.length + edge, newEnd + CONTEXT)];
    const markAt = (at: number): Mark =>
      at < newStart || at >= newEnd || !written.has(at) ? '=' : known.has(now[at] ?? '') ? '*' : '+';
    const lines = range(first, last).map((at) => ({ mark: markAt(at), key: keyAt(at) }));
    const gone = removed.map((at) => ({ mark: '-' as const, key: keyOfKnown(before[at], old[at]) }));
    const at = kind === 'part' ? undefined : first + 1;
    return {
      at,
      isOver: kind === 'over',
      lines: [...lines.slice(0, newStart - first), ...gone, ...lines.slice(newStart - first)],
    };
  });
}
