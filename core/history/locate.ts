import type { FileChange } from '../points/manifest';
import { lineHash } from '../recording/changes';
import { alignLines } from './align';

/** One line of one version of a file, counted from 0. */
export interface LineInText {
  lines: string[];
  at: number;
}

/** With this many letters and digits, text is unlikely to have been written twice by chance. */
export const DISTINCTIVE = 16;
/** How far off a neighbour may stand and still vouch for a line. */
const NEAR = 3;

const BOM = '\ufeff';

export function textLines(text: string): string[] {
  const lines = (text.startsWith(BOM) ? text.slice(1) : text).split(/\r?\n/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

export const weight = (text = ''): number => text.match(/[\p{L}\p{N}]/gu)?.length ?? 0;

/** The hashes that a Point may hold for a line. An editor's text lacks the file's byte order mark. */
export const hashesOf = (line: string): string[] => [lineHash(line), lineHash(BOM + line)];

/** The lines around `at`, itself included, for as long as `matches` holds for their distance from it. */
function runAround({ lines, at }: LineInText, matches: (step: number) => boolean): string[] {
  let [first, last] = [at, at];
  while (first > 0 && matches(first - 1 - at)) first--;
  while (last + 1 < lines.length && matches(last + 1 - at)) last++;
  return lines.slice(first, last + 1);
}

/** Where the same line stands in an older version. Equal text is not enough: it must have kept its company. */
export function locateInText(place: LineInText, old: string[]): number | undefined {
  const { lines, at } = place;
  if (!old.includes(lines[at] ?? '')) return undefined;
  const places = alignLines(old, lines);
  const runAt = (from: number, to = at) =>
    weight(runAround({ lines, at: to }, (step) => old[from + step] === lines[to + step]).join(''));
  const aligned = places.indexOf(at);
  if (aligned >= 0) {
    const vouches = (to: number, from: number) =>
      to >= 0 && to !== at && Math.abs(from - aligned) <= NEAR && Math.abs(to - at) <= NEAR && weight(old[from]) > 0;
    if (!places.includes(-1) || places.some(vouches) || runAt(aligned) >= DISTINCTIVE) return aligned;
  }
  // A moved line left its old place. If that is still taken, this is a copy.
  const [best, second] = old
    .flatMap((line, from) => (line === lines[at] && places[from] === -1 ? { from, run: runAt(from) } : []))
    .sort((a, b) => b.run - a.run);
  if (!best || best.run < DISTINCTIVE || best.run === second?.run) return undefined;
  const hasRival = lines.some((line, to) => to !== at && line === lines[at] && runAt(best.from, to) >= best.run);
  return hasRival ? undefined : best.from;
}

/** Where a line of the changed file stood before. Undefined if the change wrote it. */
export function placeBefore({ hunks }: FileChange, at: number): number | undefined {
  let shift = 0;
  for (const [, oldCount, newStart, newCount] of hunks) {
    // A hunk that only deletes names the line before the gap.
    const first = newCount === 0 ? newStart : newStart - 1;
    if (at < first) break;
    if (at < first + newCount) return undefined;
    shift += oldCount - newCount;
  }
  return at + shift;
}

/** The hash of each line that a change wrote, by its place. */
function writtenHashes({ hunks, lines }: FileChange): Map<number, string | undefined> {
  const hashes = new Map<number, string | undefined>();
  let next = 0;
  for (const [, , start, count] of hunks)
    for (let step = 0; step < count && next < lines.length; step++) hashes.set(start - 1 + step, lines[next++]);
  return hashes;
}

/**
 * Whether a change wrote this line, when the version that it left is gone. `before` is the one that it started from,
 * if that is still there, and gives the neighbours outside its hunks.
 */
export function wroteByHashes(change: FileChange, place: LineInText, before: string[] | undefined): boolean {
  const { lines, at } = place;
  const written = writtenHashes(change);
  const known = new Map<string, string[]>();
  const same = (from: number, to: number) => {
    const [line, hash] = [lines[to] ?? '', written.get(from)];
    if (hash === undefined) return from >= 0 && before?.[placeBefore(change, from) ?? -1] === line;
    if (!known.has(line)) known.set(line, hashesOf(line));
    return known.get(line)?.includes(hash) === true;
  };
  const twins = lines.flatMap((line, to) => (line === lines[at] && to !== at ? to : []));
  return [...written.keys()].some((from) => {
    if (!same(from, at)) return false;
    const runAt = (to: number) => runAround({ lines, at: to }, (step) => same(from + step, to + step));
    const [run, own] = [runAt(at), weight(lines[at])];
    const support = weight(run.join('')) - own;
    const unmoved = from === at && own > 0;
    if (support === 0 && own < DISTINCTIVE && !(unmoved && !before)) return false;
    // Of equal lines, the change wrote the one that fits best.
    return twins.every((to) => (run.length - runAt(to).length || Number(unmoved)) > 0);
  });
}
