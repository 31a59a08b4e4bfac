import { alignLines } from './lines';

/** Lines `start` up to `end` of the old text became `newStart` up to `newEnd` of the new. Counted from 0. */
export interface Hunk {
  start: number;
  end: number;
  newStart: number;
  newEnd: number;
}

/** Among equal lines a change could stand in several places. It takes the last, so that two diffs agree on it. */
function hunksBetween(old: string[], now: string[]): Hunk[] {
  const hunks: Hunk[] = [];
  let [start, newStart] = [0, 0];
  for (const [end, newEnd] of [...alignLines(old, now), now.length].entries()) {
    if (newEnd < 0) continue;
    const slides = start < old.length && newStart < now.length && old[start] === now[newStart];
    if (end < old.length && slides && (start === end || newStart === newEnd)) {
      [start, newStart] = [start + 1, newStart + 1];
      continue;
    }
    if (start < end || newStart < newEnd) hunks.push({ start, end, newStart, newEnd });
    [start, newStart] = [end + 1, newEnd + 1];
  }
  return hunks;
}

/** Git's measure of a rename: half of the longer text is in the other. */
export function resembles(old: string[], now: string[]): boolean {
  const known = new Set(old);
  return 2 * now.filter((line) => known.has(line)).length >= Math.max(old.length, now.length);
}

/** One character a byte, so that any encoding comes through unchanged. Each line keeps its ending. */
export const byteLines = (content: Buffer): string[] => content.toString('latin1').match(/[^\n]*\n|[^\n]+/g) ?? [];

export const isBinary = (content: Buffer): boolean => content.subarray(0, 8000).includes(0);

const withLf = (line: string) => line.replace(/\r\n$/, '\n');

const endingOf = (line = '') => /\r?\n$/.exec(line)?.[0];

/** Whether two files differ at most in their line endings. */
export function sameText(a: Buffer, b: Buffer): boolean {
  const text = (content: Buffer) => content.toString('latin1').replaceAll('\r\n', '\n');
  return a.equals(b) || (!isBinary(a) && !isBinary(b) && text(a) === text(b));
}

/** Both sides of a conflict between Git's markers: the lines as they are, then those that `label` names. */
export function withMarkers(
  now: string[],
  wanted: string[],
  label: string,
  ending = endingOf(now[0] ?? wanted[0]) ?? '\n',
): string[] {
  const ended = (line: string) => (endingOf(line) ? line : line + ending);
  const restyled = wanted.map((line) => line.replace(/\r?\n$/, ending));
  return ['<<<<<<< now', ...now, '=======', ...restyled, `>>>>>>> ${label}`].map(ended);
}

/**
 * Takes the change from `before` to `after` out of `now`, whose other lines keep their bytes. Undefined on a conflict:
 * as in Git, a later edit of the same lines or of one next to them. With a `label`, a conflict in text gets markers.
 *
 * `git merge-file` would see a change in every line whose ending is not the one that a checkout gives it.
 */
export function takeBack(before: Buffer, after: Buffer, now: Buffer, label?: string): Buffer | undefined {
  if (now.equals(after) || now.equals(before)) return before;
  if ([before, after, now].some(isBinary)) return undefined;
  const [wanted, base, lines] = [byteLines(before), byteLines(after), byteLines(now)];
  const later = hunksBetween(base.map(withLf), lines.map(withLf));
  const pieces: string[][] = [];
  let [copied, next, shift] = [0, 0, 0];
  const waiting = hunksBetween(base, wanted).reverse();
  for (let hunk; (hunk = waiting.pop());) {
    let edit: Hunk | undefined;
    for (; (edit = later[next]) && edit.end < hunk.start; next++) shift = edit.newEnd - edit.end;
    const restored = wanted.slice(hunk.newStart, hunk.newEnd);
    if (edit && edit.start <= hunk.end) {
      const written = lines.slice(edit.newStart, edit.newEnd);
      const sameLines = written.map(withLf).join('') === restored.map(withLf).join('');
      if (edit.start === hunk.start && edit.end === hunk.end && sameLines) continue;
      if (label === undefined) return undefined;
      // The conflict takes in every change of either side that touches it.
      const start = Math.min(hunk.start, edit.start);
      const from = start + shift;
      let [last, end] = [hunk, hunk.end];
      for (let size = -1; size !== waiting.length;) {
        size = waiting.length;
        for (; (edit = later[next]) && edit.start <= end; next++)
          [end, shift] = [Math.max(end, edit.end), edit.newEnd - edit.end];
        if ((waiting.at(-1)?.start ?? Infinity) <= end) last = waiting.pop() ?? last;
        end = Math.max(end, last.end);
      }
      const earlier = wanted.slice(hunk.newStart - (hunk.start - start), last.newEnd + (end - last.end));
      const ending = endingOf(lines[from]) ?? endingOf(lines[0]);
      pieces.push(lines.slice(copied, from), withMarkers(lines.slice(from, end + shift), earlier, label, ending));
      copied = end + shift;
      continue;
    }
    // Where the file's endings are not those of a checkout, the lines that come back follow the file.
    const inFileStyle = (line: string, step: number) => {
      const place = Math.min(hunk.start + step, Math.max(hunk.start, hunk.end - 1));
      const sample = endingOf(base[place]) ? place : place - 1;
      const ending = endingOf(lines[sample + shift]);
      return ending && ending !== endingOf(base[sample]) ? line.replace(/\r?\n$/, ending) : line;
    };
    pieces.push(lines.slice(copied, hunk.start + shift), restored.map(inFileStyle));
    copied = hunk.end + shift;
  }
  return Buffer.from([...pieces, lines.slice(copied)].flat().join(''), 'latin1');
}
