import type { Rule, SecretSpan } from './rule';

// One pass keeps a 16-bit hash of the last four characters and looks it up in a table. Unlike a regular expression
// with an alternative per anchor, it costs the same however many rules there are.
const WINDOW = 4;
const SHIFT = 4;
const MASK = 0xffff;
const CASE_BIT = 0x20;

interface Anchor {
  literal: string;
  rule: Rule;
}

export interface AnchorIndex {
  /** For each hash, its place in `buckets`; 0 where no anchor ends so. */
  slots: Uint16Array;
  buckets: Anchor[][];
}

export function indexAnchors(rules: readonly Rule[]): AnchorIndex {
  const slots = new Uint16Array(MASK + 1);
  const buckets: Anchor[][] = [[]];
  for (const rule of rules) {
    for (const literal of rule.anchors) {
      const hash = hashBefore(literal, literal.length);
      // An anchor shorter than the window takes the slot of everything that may come before it.
      const step = 1 << (SHIFT * Math.min(literal.length, WINDOW));
      for (let before = 0; before <= MASK; before += step) {
        const slot = (slots[hash ^ before] ||= buckets.push([]) - 1);
        buckets[slot]?.push({ literal, rule });
      }
    }
  }
  return { slots, buckets };
}

/** Runs each rule at its anchors. The spans come in no order, and may overlap. */
export function runRules({ slots, buckets }: AnchorIndex, text: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  let covered: Map<Rule, number> | undefined;
  for (let end = nextHit(slots, text, 0); end >= 0; end = nextHit(slots, text, end)) {
    for (const { literal, rule } of buckets[slots[hashBefore(text, end)] ?? 0] ?? []) {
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
  return spans;
}

/** The next place after `from` where an anchor may end, or -1. Kept free of calls, so that it runs in registers. */
function nextHit(slots: Uint16Array, text: string, from: number): number {
  let hash = hashBefore(text, from);
  for (let i = from, length = text.length; i < length; i++) {
    hash = ((hash << SHIFT) ^ (text.charCodeAt(i) | CASE_BIT)) & MASK;
    if (slots[hash] !== 0) return i + 1;
  }
  return -1;
}

function hashBefore(text: string, end: number): number {
  let hash = 0;
  for (let i = Math.max(0, end - WINDOW); i < end; i++) hash = (hash << SHIFT) ^ (text.charCodeAt(i) | CASE_BIT);
  return hash & MASK;
}

function standsAt(text: string, at: number, literal: string): boolean {
  if (at < 0) return false;
  for (let i = 0; i < literal.length; i++) {
    if ((text.charCodeAt(at + i) | CASE_BIT) !== (literal.charCodeAt(i) | CASE_BIT)) return false;
  }
  return true;
}
