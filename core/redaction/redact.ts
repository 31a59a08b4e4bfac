import { indexAnchors, runRules, type AnchorIndex } from './anchors';
import { endOfMatch, type SecretSpan } from './rule';
import { CALL_RULES } from './rules/calls';
import { COMMAND_RULES } from './rules/commands';
import { findDistantValue } from './rules/distant-values';
import { DOCUMENT_RULES } from './rules/documents';
import { HEADER_RULES } from './rules/headers';
import { plainNameRule } from './rules/labels';
import { LOOSE_LITERAL_RULE } from './rules/loose-literals';
import { NAMED_VALUE_RULE } from './rules/named-values';
import { PAIR_RULES } from './rules/pairs';
import { PRIVATE_KEY_RULES } from './rules/private-keys';
import { SENTENCE_RULES } from './rules/sentences';
import { findInStatement } from './rules/statements';
import { TABLE_RULE } from './rules/tables';
import { URL_RULES } from './rules/urls';
import { VENDOR_RULES } from './rules/vendors';

export const REDACTED = '[redacted]';

/** Real text is clean after one pass, rarely two. */
const MAX_PASSES = 8;

/** Replaces each secret with `REDACTED`, and counts them. `findSecrets` finds nothing in the result. */
export function redact(text: string): { text: string; count: number } {
  let count = 0;
  // Removing a long secret can bring a value within reach of its label, so look again until nothing is left.
  for (let pass = 0, spans = findSecrets(text); spans.length > 0; pass++, spans = findSecrets(text)) {
    // Text built to give up one secret a pass would take quadratic time. It goes whole, so that none gets out.
    if (pass === MAX_PASSES) return { text: REDACTED, count: count + spans.length };
    const kept: string[] = [];
    let position = 0;
    for (const { start, end } of spans) {
      kept.push(text.slice(position, start));
      position = end;
    }
    kept.push(text.slice(position));
    const redacted = kept.join(REDACTED);
    if (redacted === text) break;
    text = redacted;
    count += spans.length;
  }
  return { text, count };
}

export type { SecretSpan };

const RULES = [
  ...SENTENCE_RULES,
  ...VENDOR_RULES,
  ...PRIVATE_KEY_RULES,
  ...URL_RULES,
  ...HEADER_RULES,
  ...COMMAND_RULES,
  ...CALL_RULES,
  ...PAIR_RULES,
  ...DOCUMENT_RULES,
  TABLE_RULE,
  LOOSE_LITERAL_RULE,
  plainNameRule(findInStatement, findDistantValue),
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

const ENV_FILE = /^\.env(?:[._-].*)?$|\.env$/;
const ENV_TEMPLATE = /(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|defaults?|schema)(?:[._-]|$)/;
const SOURCE_OR_DOCUMENT = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|md)$/;
const KEY_FILE =
  /^(?:id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]+)?|ssh_host_\w+_key)(?:\.(?:bak|old))?$|\.(?:key|ppk|p8|p12|pfx|jks|keystore)$/;
/** A `.pem` file may hold either half of a key pair, so it counts unless its name says that it is public. */
const PUBLIC_PEM =
  /(?:^|[._-])(?:ca|cacerts?|certs?|certificates?|crt|csr|chain|fullchain|bundle|pub|pubkey|public)[._-]/;

/** Whether the name alone says that a file holds secrets: an environment file or a private key. */
export function isSecretFile(path: string): boolean {
  const name = path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1).toLowerCase();
  if (ENV_FILE.test(name)) return !ENV_TEMPLATE.test(name) && !SOURCE_OR_DOCUMENT.test(name);
  if (name.endsWith('.pem')) return !PUBLIC_PEM.test(name) || /priv|(?<!pub|public[._-]?)key/.test(name);
  return KEY_FILE.test(name);
}
