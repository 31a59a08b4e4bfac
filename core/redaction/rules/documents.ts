import { isGenerated, isHexadecimal, isLiteral, isMadeUp, isOrdinaryData, isRandom } from '../appearance';
import { endOfMatch, lazyPattern, matchAt, NEXT_LINE, QUOTE, type Rule, type SecretSpan } from '../rule';

// Fields with a harmless name, in a document whose type makes them secret.

/** How far a field may be from the words that give its document's type. */
const REACH = 1200;

const dataBlock = lazyPattern(String.raw`(?<=^|\s|\\n|["+]|string)data${QUOTE}?:(?: \{)?(?=${NEXT_LINE})`, 'i');
const entry = lazyPattern(
  String.raw`${NEXT_LINE}${QUOTE}?(?!(?:kind|type|apiVersion|immutable)\b)[\w.-]{1,80}${QUOTE}?: ${QUOTE}?([^\s"'\\]{1,8192})(?:${QUOTE},?(?=${NEXT_LINE}))?`,
);
const kindBelow = lazyPattern(String.raw`(?:${NEXT_LINE}\},)?${NEXT_LINE}${QUOTE}?kind${QUOTE}?: ${QUOTE}?(\w{1,40})`);
const kindAbove = lazyPattern(String.raw`(?<=kind${QUOTE}?: ${QUOTE}?(\w{1,40})\W(?:(?!---)[^]){0,${REACH}}?)`);

/** A Kubernetes Secret. People write its kind above the data, and `kubectl` prints it below. */
function findSecretData(text: string, at: number): SecretSpan[] | undefined {
  let end = endOfMatch(dataBlock(), text, at);
  if (end === at) return undefined;
  const spans: SecretSpan[] = [];
  for (let entries = 0, match; entries < 64 && (match = matchAt(entry(), text, end)); entries++) {
    const [whole, value = ''] = match;
    const start = end + whole.lastIndexOf(value);
    end += whole.length;
    if (isSecretEntry(value)) spans.push({ start, end: start + value.length, kind: 'secret' });
  }
  if (spans.length === 0) return undefined;
  return (matchAt(kindBelow(), text, end) ?? matchAt(kindAbove(), text, at))?.[1] === 'Secret' ? spans : undefined;
}

function isSecretEntry(value: string): boolean {
  const isEncodedText =
    /^[A-Za-z\d+/]{8,}={0,2}$/.test(value) && /^[ -~]+\n?$/.test(Buffer.from(value, 'base64').toString('latin1'));
  if (isEncodedText) return /[a-z]/i.test(value) && isLiteral(value) && !isOrdinaryData(value);
  return isGenerated(value) || isHexadecimal(value) || isMadeUp(value);
}

/** The names of a field, and what else its document must say. */
const FIELDS: [names: string, witness: RegExp][] = [
  // The private parts of a JSON Web Key.
  ['d k p q dp dq qi', /\bkty\b/],
  // What Azure's commands print for an account's keys.
  ['primaryKey secondaryKey', /(?:secondary|primary)ConnectionString|primaryKey[^]*secondaryKey/],
  ['value', /\bkeyName\b[^{}]*\bpermissions\b/],
  // The settings that sign tokens.
  ['key', /\bjwt\W{0,8}: ?\{[^{}]*key|\bissuer\b[^{}]*\baudience\b/i],
];
const field = lazyPattern(String.raw`"\w{1,16}${QUOTE}: ?${QUOTE}([\w+/-]{22,2048}={0,2})(?=${QUOTE})`);

function fieldRule(names: string, witness: RegExp): Rule {
  return {
    anchors: names.split(' ').flatMap((name) => [`"${name}"`, `"${name}\\`]),
    find(text, at) {
      const [whole, value = ''] = matchAt(field(), text, at) ?? [];
      if (!whole || !isRandom(value)) return undefined;
      const end = at + whole.length;
      const isWitnessed = witness.test(text.slice(Math.max(0, at - REACH), end + REACH));
      return isWitnessed ? [{ start: end - value.length, end, kind: 'secret' }] : undefined;
    },
  };
}

export const DOCUMENT_RULES: Rule[] = [
  { anchors: ['data:', 'data":', 'data\\'], find: findSecretData },
  ...FIELDS.map((row) => fieldRule(...row)),
];
