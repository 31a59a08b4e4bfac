import type { Line } from './lines';
import { MARKER_END, MARKER_KEYS, MARKER_START, type MarkerKey } from './marker';

/** Whether a word is another but for case and a slip in one place, of at most this many characters. */
export function resembles(word: string, model: string, slip = 2): boolean {
  const [a, b] = [word.trim().toUpperCase(), model.toUpperCase()];
  const shorter = Math.min(a.length, b.length);
  let start = 0;
  let end = 0;
  while (start < shorter && a[start] === b[start]) start++;
  while (start + end < shorter && a.at(-1 - end) === b.at(-1 - end)) end++;
  return start + end >= Math.max(a.length, b.length) - slip;
}

const KEY = `(?:${MARKER_KEYS.join('|')})`;
const KEY_LINE = new RegExp(`^${KEY}:`);
const BEFORE_KEY = new RegExp(`(?=${KEY}:|${MARKER_END})`);

/** The keys and values on a line, though a key is mistyped, its colon is lost or two lines have run together. */
export function salvageEntries(text: string): [MarkerKey, string][] {
  return text.split(BEFORE_KEY).flatMap((part): [MarkerKey, string][] => {
    const [, word = '', value = ''] = /^\s*([^:]*):(.*)/.exec(part) ?? /^\s*(\w+)\W(.*)/.exec(part) ?? [];
    const key = MARKER_KEYS.find((each) => resembles(word, each));
    return key ? [[key, value.trim()]] : [];
  });
}

const isFence = (text: string): boolean => /^\s*[`~]{3,}\w*$/.test(text);

/** Whether a line is, or was meant to be, the marker's fence or its first or last line. */
export const isFrameLine = (text: string): boolean =>
  isFence(text) ||
  resembles(text, '```', 1) ||
  ['```text', MARKER_START, MARKER_END, `\`\`\`text${MARKER_START}`, `${MARKER_END}\`\`\``].some((model) =>
    resembles(text, model),
  );

/** How many lines of something else may lie between two lines of one marker. */
const MAX_GAP = 12;

/** The first and last line of what is left of the last marker, found by its keys since its frame cannot be trusted. */
export function findDamagedMarker(lines: readonly Line[]): [first: number, last: number] | undefined {
  const textAt = (index: number): string => lines[index]?.text ?? '';
  let last = lines.findLastIndex(({ text }) => KEY_LINE.test(text));
  let first = last;
  let keys = 1;
  for (let index = last - 1; index >= 0 && first - index <= MAX_GAP && textAt(first) !== MARKER_START; index--) {
    if (KEY_LINE.test(textAt(index))) [first, keys] = [index, keys + 1];
    else if (textAt(index) === MARKER_START) first = index;
  }
  if (last < 0 || keys * 2 < MARKER_KEYS.length) return undefined;

  const belongs = (text: string): boolean => isFrameLine(text) || salvageEntries(text).length > 0;
  for (let index = first - 1; index >= 0 && first - index <= MAX_GAP; index--) {
    // A closing fence further up ends something else.
    if (/^#{1,6} Markers$|^```$/.test(textAt(index)) && first - index > 1) break;
    if (belongs(textAt(index))) first = index;
    if (textAt(index) === '```text') break;
  }
  for (let index = last + 1; index < lines.length && index - last <= MAX_GAP; index++) {
    if (belongs(textAt(index))) last = index;
  }
  return [first, last];
}
