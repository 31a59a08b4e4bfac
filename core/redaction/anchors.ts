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
      let hash = 0;
      for (let i = 0; i < literal.length; i++) hash = ((hash << SHIFT) ^ (literal.charCodeAt(i) | CASE_BIT)) & MASK;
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
  let hash = 0;
  for (let i = 0, length = text.length; i < length; i++) {
    hash = ((hash << SHIFT) ^ (text.charCodeAt(i) | CASE_BIT)) & MASK;
    const slot = slots[hash];
    if (!slot) continue;
    for (const { literal, rule } of buckets[slot] ?? []) {
      const at = i + 1 - literal.length;
      if (at < (covered?.get(rule) ?? 0) || !standsAt(text, at, literal)) continue;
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

function standsAt(text: string, at: number, literal: string): boolean {
  for (let i = 0; i < literal.length; i++) {
    if ((text.charCodeAt(at + i) | CASE_BIT) !== (literal.charCodeAt(i) | CASE_BIT)) return false;
  }
  return true;
}
