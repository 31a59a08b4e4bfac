import { diffArrays } from 'diff';

/** Lines `start` up to `end` of the old text became `newStart` up to `newEnd` of the new. Counted from 0. */
export interface Hunk {
  start: number;
  end: number;
  newStart: number;
  newEnd: number;
}

/** The time grows with the square of this. Past it, all between the common start and end counts as one change. */
const MAX_EDITS = 4000;

/** For each old line, its place among the new lines, or -1. */
export function alignLines(old: string[], now: string[]): number[] {
  const places = old.map(() => -1);
  let [start, end, newEnd] = [0, old.length, now.length];
  for (; start < end && start < newEnd && old[start] === now[start]; start++) places[start] = start;
  while (end > start && newEnd > start && old[end - 1] === now[newEnd - 1]) places[--end] = --newEnd;

  // A line that the other side lacks cannot match, and leaving it out makes a rewrite cheap.
  const shared = (lines: string[], others: string[]) => {
    const known = new Set(others);
    return lines.flatMap((line, at) => (known.has(line) ? { line, at: start + at } : []));
  };
  const [middle, newMiddle] = [old.slice(start, end), now.slice(start, newEnd)];
  const [left, right] = [shared(middle, newMiddle), shared(newMiddle, middle)];
  const parts = diffArrays(left, right, { comparator: (a, b) => a.line === b.line, maxEditLength: MAX_EDITS });
  let [from, to] = [0, 0];
  for (const { added, removed, count } of parts ?? []) {
    if (!added && !removed)
      for (const [step, { at }] of left.slice(from, from + count).entries()) places[at] = right[to + step]?.at ?? -1;
    if (!added) from += count;
    if (!removed) to += count;
  }
  return places;
}

/** Among equal lines a change could stand in several places. It takes the last, so that two diffs agree on it. */
export function hunksBetween(old: string[], now: string[]): Hunk[] {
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
