import type { Rule, SecretSpan } from './rule';

// One pass keeps the last four characters in an integer and looks its hash up in a table. Unlike a regular expression
// with an alternative per anchor, it costs the same however many rules there are.
const WINDOW = 4;
const CASE_BIT = 0x20;
const CASE_BITS = 0x20202020;
const LAST_THREE = 0xffffff;
const CHUNK = 16_384;
const SHORT = 48;

// The pass reads a copy of the low bytes, which is much faster than reading a string of unknown representation.
const bytes = Buffer.alloc(CHUNK);
const words = new DataView(bytes.buffer, bytes.byteOffset, CHUNK);
const hits = new Int32Array(CHUNK);
const hitWindows = new Int32Array(CHUNK);

interface Anchor {
  literal: string;
  /** Its last four characters as `windowBefore` has them, and which bits of that count if it has only three. */
  window: number;
  mask: number;
  rule: Rule;
}

export interface AnchorIndex {
  /** For each hash of three characters, a bit for each class of character that comes before them in an anchor. */
  filter: Uint8Array;
  /** By the hash of their last three characters, the place of those anchors in `buckets`. The first bucket is empty. */
  places: Uint16Array;
  buckets: Anchor[][];
  /** Anchors beyond Latin-1, by their text in lower case. The table cannot fold their case, and some are too short. */
  wide: Map<string, Rule>;
  widePattern?: RegExp;
}

const WIDE_LETTER = /[\u0100-\u1fff\u3040-\ud7a3]/;
const WIDE_PHRASE = new RegExp(`${WIDE_LETTER.source}[ a-z\\xc0-\\u1fff\\u3040-\\ud7a3]*`, 'g');
/** How many letters an anchor may have before its first wide one, as in "hasło". */
const LATIN_LEAD = 8;

const hashOf = (window: number): number => Math.imul(window & LAST_THREE, 0x9e3779b1) >>> 16;
const bitOf = (window: number): number => 1 << ((window >>> 24) & 7);
const lookUp = (filter: Uint8Array, window: number): number => (filter[hashOf(window)] ?? 0) & bitOf(window);

export function indexAnchors(rules: readonly Rule[]): AnchorIndex {
  const filter = new Uint8Array(1 << 16);
  const places = new Uint16Array(1 << 16);
  const buckets: Anchor[][] = [[]];
  const wide = new Map<string, Rule>();
  for (const rule of rules) {
    for (const literal of rule.anchors) {
      if (WIDE_LETTER.test(literal)) {
        wide.set(literal.toLowerCase(), rule);
        continue;
      }
      const window = windowBefore(literal, literal.length);
      const hash = hashOf(window);
      filter[hash] = (filter[hash] ?? 0) | (literal.length < WINDOW ? 0xff : bitOf(window));
      const anchor = { literal, window, mask: literal.length < WINDOW ? LAST_THREE : -1, rule };
      buckets[(places[hash] ||= buckets.push([]) - 1)]?.push(anchor);
    }
  }
  return { filter, places, buckets, wide };
}

/** Runs each rule at its anchors. The spans come in no order, and may overlap. */
export function runRules(index: AnchorIndex, text: string): SecretSpan[] {
  const { filter, places, buckets } = index;
  const spans = WIDE_LETTER.test(text) ? runAtWideAnchors(index, text) : [];
  let covered: Map<Rule, number> | undefined;
  for (let from = 0; from < text.length; from += CHUNK) {
    const length = copyBytes(text, from);
    const count = collectHits(filter, length, windowBefore(text, from));
    for (let hit = 0; hit < count; hit++) {
      const end = from + (hits[hit] ?? 0);
      const here = hitWindows[hit] ?? 0;
      for (const { literal, window, mask, rule } of buckets[places[hashOf(here)] ?? 0] ?? []) {
        // Where the anchor stands, so do its last characters.
        if (((here ^ window) & mask) !== 0) continue;
        const at = end - literal.length;
        if (!standsAt(text, at, literal) || at < (covered?.get(rule) ?? 0)) continue;
        const found = rule.find(text, at);
        if (!found) continue;
        for (const span of found) {
          spans.push(span);
          (covered ??= new Map()).set(rule, span.end);
        }
      }
    }
  }
  return spans;
}

function runAtWideAnchors(index: AnchorIndex, text: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  const anchor = (index.widePattern ??= new RegExp([...index.wide.keys()].join('|'), 'gi'));
  for (const { 0: phrase, index: phraseAt } of text.matchAll(WIDE_PHRASE)) {
    const from = Math.max(0, phraseAt - LATIN_LEAD);
    for (const match of text.slice(from, phraseAt + phrase.length).matchAll(anchor)) {
      const at = from + match.index;
      if (at >= (spans.at(-1)?.end ?? 0)) spans.push(...(index.wide.get(match[0].toLowerCase())?.find(text, at) ?? []));
    }
  }
  return spans;
}

/** Fills `bytes` with a chunk of the text, and counts them. For a name or an id, the call into Node costs more than a loop. */
function copyBytes(text: string, from: number): number {
  if (text.length > SHORT) return bytes.write(text.slice(from, from + CHUNK), 'latin1');
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return text.length;
}

/**
 * Fills `hits` with the places in `bytes` where an anchor may end, and `hitWindows` with what stands before each, and
 * counts them. It takes four bytes a step.
 */
function collectHits(filter: Uint8Array, length: number, before: number): number {
  let count = 0;
  for (let i = 0, last = before; i < length; i += WINDOW) {
    const word = words.getInt32(i) | CASE_BITS;
    const passes =
      lookUp(filter, (last << 8) | (word >>> 24)) |
      lookUp(filter, (last << 16) | (word >>> 16)) |
      lookUp(filter, (last << 24) | (word >>> 8)) |
      lookUp(filter, word);
    if (passes !== 0) {
      for (let end = i + 1, window = last; end <= i + WINDOW && end <= length; end++) {
        window = (window << 8) | (bytes[end - 1] ?? 0) | CASE_BIT;
        if (lookUp(filter, window) === 0) continue;
        hitWindows[count] = window;
        hits[count++] = end;
      }
    }
    last = word;
  }
  return count;
}

function windowBefore(text: string, end: number): number {
  let window = 0;
  for (let i = Math.max(0, end - WINDOW); i < end; i++) window = (window << 8) | (text.charCodeAt(i) & 0xff);
  return window | CASE_BITS;
}

function standsAt(text: string, at: number, literal: string): boolean {
  if (at < 0) return false;
  for (let i = 0; i < literal.length; i++) {
    if ((text.charCodeAt(at + i) | CASE_BIT) !== (literal.charCodeAt(i) | CASE_BIT)) return false;
  }
  return true;
}
