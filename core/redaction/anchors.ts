import type { Rule, SecretSpan } from './rule';

// One pass keeps the last four characters in an integer and looks its hash up in a table. Unlike a regular expression
// with an alternative per anchor, it costs the same however many rules there are.
const WINDOW = 4;
const CASE_BIT = 0x20;
const CASE_BITS = 0x20202020;
const LAST_THREE = 0xffffff;
const CHUNK = 16_384;

// The pass reads a copy of the low bytes, which is much faster than reading a string of unknown representation.
const bytes = Buffer.alloc(CHUNK);
const words = new DataView(bytes.buffer, bytes.byteOffset, CHUNK);
const hits = new Int32Array(CHUNK);

interface Anchor {
  literal: string;
  rule: Rule;
}

export interface AnchorIndex {
  /** For each hash of three characters, a bit for each class of character that comes before them in an anchor. */
  filter: Uint8Array;
  /** By the hash of their last three characters. */
  buckets: Map<number, Anchor[]>;
}

const hashOf = (window: number): number => Math.imul(window & LAST_THREE, 0x9e3779b1) >>> 16;
const bitOf = (window: number): number => 1 << ((window >>> 24) & 7);

export function indexAnchors(rules: readonly Rule[]): AnchorIndex {
  const filter = new Uint8Array(1 << 16);
  const buckets = new Map<number, Anchor[]>();
  for (const rule of rules) {
    for (const literal of rule.anchors) {
      const window = windowBefore(literal, literal.length);
      const hash = hashOf(window);
      filter[hash] = (filter[hash] ?? 0) | (literal.length < WINDOW ? 0xff : bitOf(window));
      buckets.set(hash, [...(buckets.get(hash) ?? []), { literal, rule }]);
    }
  }
  return { filter, buckets };
}

/** Runs each rule at its anchors. The spans come in no order, and may overlap. */
export function runRules({ filter, buckets }: AnchorIndex, text: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  let covered: Map<Rule, number> | undefined;
  for (let from = 0; from < text.length; from += CHUNK) {
    const length = bytes.write(text.slice(from, from + CHUNK), 'latin1');
    const count = collectHits(filter, length, windowBefore(text, from));
    for (let hit = 0; hit < count; hit++) {
      const end = from + (hits[hit] ?? 0);
      for (const { literal, rule } of buckets.get(hashOf(windowBefore(text, end))) ?? []) {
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

/** Fills `hits` with the places in `bytes` where an anchor may end, and counts them. It takes four bytes a step. */
function collectHits(filter: Uint8Array, length: number, before: number): number {
  let count = 0;
  for (let i = 0, last = before; i < length; i += WINDOW) {
    const word = words.getInt32(i) | CASE_BITS;
    const classes =
      (filter[hashOf((last << 8) | (word >>> 24))] ?? 0) |
      (filter[hashOf((last << 16) | (word >>> 16))] ?? 0) |
      (filter[hashOf(word >>> 8)] ?? 0) |
      (filter[hashOf(word)] ?? 0);
    if (classes !== 0) {
      for (let end = i + 1, window = last; end <= i + WINDOW && end <= length; end++) {
        window = (window << 8) | (bytes[end - 1] ?? 0) | CASE_BIT;
        if (((filter[hashOf(window)] ?? 0) & bitOf(window)) !== 0) hits[count++] = end;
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
