import { indexAnchors, runRules, type AnchorIndex } from './anchors';
import { endOfMatch, type SecretSpan } from './rule';
import { CALL_RULES } from './rules/calls';
import { COMMAND_RULES } from './rules/commands';
import { DISTANT_VALUE_RULE } from './rules/distant-values';
import { DOCUMENT_RULES } from './rules/documents';
import { HEADER_RULES } from './rules/headers';
import { NAMED_VALUE_RULE } from './rules/named-values';
import { NEARBY_RULES } from './rules/nearby';
import { PAIR_RULES } from './rules/pairs';
import { PRIVATE_KEY_RULES } from './rules/private-keys';
import { STATEMENT_RULE } from './rules/statements';
import { TABLE_RULE } from './rules/tables';
import { URL_RULES } from './rules/urls';
import { VENDOR_RULES } from './rules/vendors';

export type { SecretSpan };

const RULES = [
  ...NEARBY_RULES,
  ...VENDOR_RULES,
  ...PRIVATE_KEY_RULES,
  ...URL_RULES,
  ...HEADER_RULES,
  ...COMMAND_RULES,
  ...CALL_RULES,
  ...PAIR_RULES,
  ...DOCUMENT_RULES,
  STATEMENT_RULE,
  TABLE_RULE,
  DISTANT_VALUE_RULE,
  NAMED_VALUE_RULE,
];
const REST_OF_WORD = /\w*/y;
let index: AnchorIndex | undefined;

/** The secrets in a text, sorted and not overlapping. Takes time in proportion to the text's length. */
export function findSecrets(text: string): SecretSpan[] {
  const spans = runRules((index ??= indexAnchors(RULES)), text);
  if (spans.length === 0) return spans;

  const merged: SecretSpan[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    // A token may be longer than its rule knows, and half a secret must not stay.
    if (span.end > (last?.end ?? 0)) span.end = endOfMatch(REST_OF_WORD, text, span.end);
    if (!last || span.start >= last.end) merged.push(span);
    // A label is met before its value, so of two equal spans the later knows the secret by its own shape.
    else if (span.start === last.start && span.end === last.end) last.kind = span.kind;
    else last.end = Math.max(last.end, span.end);
  }
  return merged;
}
