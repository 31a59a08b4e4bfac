import {
  DISTINCTIVE,
  END,
  hashOn,
  keyFrom,
  keyOfBare,
  MAX_WRAPPED,
  openersOf,
  START,
  TELLING,
  unbracketed,
  weightOf,
  type Hunk,
  type Key,
} from '../points/trace';

// Which turn wrote each line of a text. The turns' hunks are taken out of it again, newest first, so that each is looked
// for in the text as its own turn left it, but for what people have done since.

/** What one turn did to one file. */
export interface Claim {
  hunks: Hunk[];
  /** For a claim on another file: the lines that say nothing, because they were copied from there and not moved. */
  discounted?: Set<Key>;
  /** For a file that was written over: the lines that it had before. */
  stood?: Set<Key> | undefined;
}

/** A line on the way back. `lines` are the places in the text that it stands for; one that a turn removed has none. */
interface Cell {
  key: Key;
  lines: number[];
}

/** How far off a neighbour may stand and still vouch for a line. */
const NEAR = 3;
/** A line that stands in more places than this shows none. */
const MAX_TWINS = 50;

/** The cells of a text whose lines are `bare`. Where a formatter has spread or joined lines that `isKnown`, they are as written. */
export function cellsOf(lines: string[], isKnown: (key: Key) => boolean): Cell[] {
  const keys = lines.map(keyOfBare);
  const cells: Cell[] = [{ key: START, lines: [] }];
  for (let at = 0; at < lines.length; at++) {
    const [line = '', key = 0] = [lines[at], keys[at]];
    const spread = line === '' ? undefined : spreadFrom(lines, keys, at, isKnown);
    if (spread) {
      cells.push(spread);
      at += spread.lines.length - 1;
    } else
      for (const each of (!isKnown(key) && joinedIn(line, isKnown)) || [key]) cells.push({ key: each, lines: [at] });
  }
  return [...cells, { key: END, lines: [] }];
}

function spreadFrom(lines: string[], keys: Key[], first: number, isKnown: (key: Key) => boolean): Cell | undefined {
  // A formatter breaks a line inside brackets, or before or after an operator.
  if (!/[([{=>:?&|+]$/.test(lines[first] ?? '') && !/^[.?:&|+]/.test(lines[first + 1] ?? '')) return undefined;
  let [hash, length, isNew] = [hashOn(''), 0, false];
  for (let at = first; at < Math.min(lines.length, first + MAX_WRAPPED); at++) {
    const line = lines[at] ?? '';
    [hash, length] = [hashOn(line, hash), length + line.length];
    isNew ||= !isKnown(keys[at] ?? 0);
    if (at === first || line === '' || !isNew) continue;
    const plain = isKnown(keyFrom(hash, length)) ? undefined : unbracketed(lines, first, at);
    const key = plain === undefined ? keyFrom(hash, length) : keyOfBare(plain);
    if (isKnown(key)) return { key, lines: Array.from({ length: at - first + 1 }, (_, step) => first + step) };
  }
  return undefined;
}

const MAX_JOINED = 200;

/** The known lines that make up this one, longest first. */
function joinedIn(line: string, isKnown: (key: Key) => boolean, dead = new Set<number>(), from = 0): Key[] | undefined {
  if (from === line.length) return from === 0 ? undefined : [];
  if (line.length > MAX_JOINED || dead.has(from)) return undefined;
  const starts: Key[] = [];
  for (let [hash, at] = [hashOn(''), from]; at < line.length; at++) {
    hash = hashOn(line.charAt(at), hash);
    const key = keyFrom(hash, at + 1 - from);
    if ((from > 0 || at >= 3) && isKnown(key)) starts.unshift(key);
  }
  for (const key of starts) {
    const rest = joinedIn(line, isKnown, dead, from + weightOf(key));
    if (rest) return [key, ...rest];
  }
  dead.add(from);
  return undefined;
}

/** For each of a text's `bare` lines, the one of `claims`, which are newest first, that wrote it. */
export function findAuthors<C extends Claim>(text: Cell[], lines: string[], claims: C[]): (C | undefined)[] {
  const authors = lines.map((): C | undefined => undefined);
  const hunks = new Map<number, Hunk>();
  const cells = [...text];
  const search = { cells, drift: 0 };
  for (const claim of claims) {
    const taken = new Set<Cell>();
    const found = claim.hunks.map((hunk) => locate(search, hunk, claim, taken));
    for (const { hunk, places } of found) {
      for (const [at, { mark, key }] of standing(hunk).entries()) {
        if (mark === '=' || claim.stood?.has(key)) continue;
        // Whoever writes over a file also writes what stood there, so an earlier writer of a line comes first.
        for (const line of places[at]?.lines.filter((each) => !authors[each] || authors[each].stood) ?? []) {
          authors[line] = claim;
          hunks.set(line, hunk);
        }
      }
    }
    for (const { hunk, places } of found) if (!hunk.isOver) takeOut(cells, hunk, places);
  }
  settleClosers(lines, authors, hunks);
  return authors;
}

/**
 * Every block ends alike, so no comparison can tell one's last line from another's. Such a line, and a blank one after
 * it, goes with the line that opened the block.
 */
function settleClosers(lines: string[], authors: (Claim | undefined)[], hunks: Map<number, Hunk>): void {
  for (const [at, opener] of hunks.size > 0 ? openersOf(lines) : []) {
    const line = lines[at] ?? '';
    const [found, first] = [authors[at], authors[opener]];
    if (found === first) continue;
    const wrote = (key: Key) =>
      hunks.get(opener)?.lines.some((each) => each.key === key && (each.mark === '+' || each.mark === '*'));
    // A turn can write a block of which a person then changes the first line.
    const isStray =
      found !== undefined &&
      (!authors.slice(opener, at).includes(found) ||
        hunks.get(at)?.lines.some(({ mark, key }) => mark === '=' && key === keyOfBare(lines[opener] ?? '')));
    if (!wrote(keyOfBare(line)) && !isStray) continue;
    authors[at] = wrote(keyOfBare(line)) ? first : undefined;
    if (lines[at + 1] === '' && authors[at + 1] === found)
      authors[at + 1] = wrote(keyOfBare('')) ? authors[at] : undefined;
  }
}

type Lines = Hunk['lines'];

/** Its lines as the turn left them. */
const standing = ({ lines }: Hunk): Lines => lines.filter(({ mark }) => mark !== '-');

interface Search {
  cells: Cell[];
  /** How far the last hunk stood from its own place. */
  drift: number;
}

/** The cell of each of a hunk's lines, where it is still there. */
function locate(
  search: Search,
  hunk: Hunk,
  { discounted }: Claim,
  taken: Set<Cell>,
): { hunk: Hunk; places: (Cell | undefined)[] } {
  const { cells } = search;
  const lines = standing(hunk);
  const weights = lines.map(({ mark, key }) =>
    mark === '*' || discounted?.has(key) || (discounted && (key === START || key === END)) ? 0 : weightOf(key),
  );
  const spots = lines.map(() => -1);
  const fits = (at: number, spot: number) => {
    const [line, cell] = [lines[at], cells[spot]];
    return line !== undefined && cell?.key === line.key && spots[at] === -1 && (line.mark === '=' || !taken.has(cell));
  };
  const take = (at: number, spot: number) => {
    spots[at] = spot;
    if (lines[at]?.mark !== '=') taken.add(cells[spot] as Cell);
  };

  const own = discounted || hunk.at === undefined ? [] : [hunk.at + search.drift, hunk.at];
  const unmoved = own.find((start) => lines.every((_, at) => fits(at, start + at)));
  if (unmoved !== undefined) lines.forEach((_, at) => take(at, unmoved + at));
  else {
    const runs = findRuns(cells, lines, weights, fits);
    const distance = ({ at, spot }: Run) => Math.abs(spot - at - (own[0] ?? 0));
    runs.sort((a, b) => b.weight - a.weight || distance(a) - distance(b));
    for (const run of runs) {
      const steps = Array.from({ length: run.length }, (_, step) => step).filter((step) =>
        fits(run.at + step, run.spot + step),
      );
      const weight = steps.reduce((sum, step) => sum + (weights[run.at + step] ?? 0), 0);
      const twin = runs.some(
        (other) => other !== run && other.at === run.at && other.weight === run.weight && fits(other.at, other.spot),
      );
      // All of a short hunk will do, in its own file. Between equal places only its own can choose, and not for a lone line.
      const isWhole = !discounted && steps.length === lines.length && weight > 0 && !twin;
      if ((weight < DISTINCTIVE && !isWhole) || (twin && (own.length === 0 || run.length === 1))) continue;
      for (const step of steps) take(run.at + step, run.spot + step);
    }
    spread(spots, fits, take);
  }

  // Braces and blank lines are not a turn's once all that it had between them is gone.
  const telling = lines.flatMap(({ mark }, at) => (mark === '+' && (weights[at] ?? 0) >= TELLING ? at : []));
  const written = lines.flatMap(({ mark }, at) => (mark === '=' ? [] : at));
  if (
    (telling.length > 0 || discounted) &&
    (telling.length > 0 ? telling : written.filter((at) => weights[at])).every((at) => spots[at] === -1)
  ) {
    for (const at of written) if (spots[at] !== -1) taken.delete(cells[spots[at] ?? -1] as Cell);
    return { hunk, places: [] };
  }
  const first = spots.findIndex((spot) => spot >= 0);
  if (own.length > 0 && first >= 0) search.drift = (spots[first] ?? 0) - first - (hunk.at ?? 0);
  return { hunk, places: spots.map((spot) => cells[spot]) };
}

/** Lines that follow each other in the hunk, from `at`, and in the cells, from `spot`. */
interface Run {
  at: number;
  spot: number;
  length: number;
  weight: number;
}

function findRuns(cells: Cell[], lines: Lines, weights: number[], fits: (at: number, spot: number) => boolean): Run[] {
  const isSeed = (at: number) => (weights[at] ?? 0) >= (lines.length > MAX_TWINS ? TELLING : 1);
  const spotsOf = new Map(lines.flatMap(({ key }, at): [Key, number[]][] => (isSeed(at) ? [[key, []]] : [])));
  for (let spot = 0; spot < cells.length; spot++) spotsOf.get((cells[spot] as Cell).key)?.push(spot);
  const [runs, reached] = [[] as Run[], new Map<number, number>()];
  for (const [seed, { key }] of lines.entries()) {
    const spots = (isSeed(seed) && spotsOf.get(key)) || [];
    for (const shift of spots.length > MAX_TWINS ? [] : spots.map((spot) => spot - seed)) {
      if ((reached.get(shift) ?? 0) > seed || !fits(seed, seed + shift)) continue;
      let [at, end] = [seed, seed + 1];
      while (fits(at - 1, at - 1 + shift)) at--;
      while (fits(end, end + shift)) end++;
      reached.set(shift, end);
      runs.push({
        at,
        spot: at + shift,
        length: end - at,
        weight: weights.slice(at, end).reduce((sum, each) => sum + each, 0),
      });
    }
  }
  return runs;
}

/** Goes on from each line that was found to its neighbours, over the few lines that somebody has changed between them. */
function spread(
  spots: number[],
  fits: (at: number, spot: number) => boolean,
  take: (at: number, spot: number) => void,
): void {
  const offsets = Array.from(
    { length: NEAR * NEAR },
    (_, each) => [1 + (each % NEAR), 1 + Math.floor(each / NEAR)] as const,
  );
  offsets.sort(([a, b], [c, d]) => a + b - c - d);
  const used = new Set(spots);
  for (const way of [1, -1]) {
    for (let at = way > 0 ? 0 : spots.length - 1; at >= 0 && at < spots.length; at += way) {
      const spot = spots[at] ?? -1;
      if (spot < 0 || spots[at + way] !== -1) continue;
      const isOpen = (line: number, cell: number) =>
        !used.has(spot + way * cell) && !used.has(spot + way) && fits(at + way * line, spot + way * cell);
      const [line, cell] = offsets.find((offset) => isOpen(...offset)) ?? [];
      if (line === undefined || cell === undefined) continue;
      take(at + way * line, spot + way * cell);
      used.add(spot + way * cell);
    }
  }
}

/** Puts the cells back as they were before the hunk's turn. */
function takeOut(cells: Cell[], hunk: Hunk, places: (Cell | undefined)[]): void {
  const lines = standing(hunk);
  const found = places.filter((cell) => cell !== undefined);
  const written = places.filter((cell, at): cell is Cell => cell !== undefined && lines[at]?.mark !== '=');
  if (found.length === 0 || (written.length === 0 && lines.some(({ mark }) => mark !== '='))) return;
  const gone = new Set(written);
  // What stands between two lines that the turn left side by side came later. Unless it was moved there, no earlier turn wrote it.
  for (let [at, spot] = [0, -1]; at + 1 < places.length; at++) {
    const [cell, next] = [places[at], places[at + 1]];
    if (!cell || !next) continue;
    spot = cells[spot + 1] === cell ? spot + 1 : cells.indexOf(cell);
    const between = cells[spot + 1] === next ? [] : cells.slice(spot + 1, Math.max(0, cells.indexOf(next, spot)));
    if (between.reduce((sum, { key }) => sum + weightOf(key), 0) < DISTINCTIVE)
      for (const each of between) gone.add(each);
  }
  const removed = hunk.lines.filter(({ mark }) => mark === '-').map(({ key }) => ({ key, lines: [] }));
  const gap = hunk.lines.findIndex(({ mark }) => mark !== '=');
  const [anchor, offset] = written[0] ? [written[0], 0] : places[gap - 1] ? [places[gap - 1], 1] : [places[gap], 0];
  const spot = anchor ? cells.indexOf(anchor) : -1;
  if (spot >= 0) for (const [step, cell] of removed.entries()) cells.splice(spot + offset + step, 0, cell);
  let kept = 0;
  if (gone.size > 4) {
    for (const cell of cells) if (!gone.has(cell)) cells[kept++] = cell;
    cells.length = kept;
  } else for (const cell of gone) if (cells.includes(cell)) cells.splice(cells.indexOf(cell), 1);
}
