import { diffArrays } from 'diff';

/** Without their endings, and without a byte order mark. */
export function textLines(text: string): string[] {
  const lines = text.replace(/^\ufeff/, '').split(/\r?\n/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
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

/** Lines `start` up to `end` of the old text became `newStart` up to `newEnd` of the new. Counted from 0. */
export type Gap = [start: number, end: number, newStart: number, newEnd: number];

export function gapsBetween(old: string[], now: string[]): Gap[] {
  const gaps: Gap[] = [];
  let [start, newStart] = [0, 0];
  for (const [end, newEnd] of [...alignLines(old, now), now.length].entries()) {
    if (newEnd < 0) continue;
    if (start < end || newStart < newEnd) gaps.push([start, end, newStart, newEnd]);
    [start, newStart] = [end + 1, newEnd + 1];
  }
  return gaps;
}
