import { isLiteral, isMixed, isRandom } from '../appearance';
import {
  BLANK,
  endOfMatch,
  lazyPattern,
  matchAt,
  NEXT_LINE,
  patternRule,
  QUOTE,
  WORD_START,
  type Rule,
  type SecretSpan,
} from '../rule';

const CREDENTIALS = String.raw`((?:[\w+/=~%:|-]|\.(?=[\w-])|\\{1,7}/){6,8192})`;
const HEADER_VALUE = String.raw`${QUOTE}?\]?${BLANK}{0,4}(?:=>|[:=,]|${BLANK})${BLANK}{0,16}\[?${QUOTE}?`;

const cookieHeader = lazyPattern(
  String.raw`cookies?${QUOTE}?\]? ?(?:: ?\[?${QUOTE}?|(?:= ?)?${QUOTE})| -b ${QUOTE}?`,
  'i',
);
const cookiePair = lazyPattern(String.raw`([\w.$-]{1,80})=([\w+/=.%|~*!-]{0,4096})(?:; ?)?`);
const SESSION_COOKIE = /sess|sid$|token|auth|jwt|login|remember|secret/i;
const HARMLESS_COOKIE = /^_(?:ga|gid|gcl|fbp|hj)|^(?:path|domain|expires|samesite)$|consent/i;

function findCookies(text: string, at: number): SecretSpan[] | undefined {
  let position = endOfMatch(cookieHeader(), text, at);
  if (position === at) return undefined;
  const spans: SecretSpan[] = [];
  for (let pair; (pair = matchAt(cookiePair(), text, position)); position += pair[0].length) {
    const [, name = '', value = ''] = pair;
    const isSecret = SESSION_COOKIE.test(name)
      ? isRandom(value, 8) || (isMixed(value) && isLiteral(value))
      : isRandom(value, 20) && !HARMLESS_COOKIE.test(name);
    const start = position + name.length + 1;
    if (isSecret) spans.push({ start, end: start + value.length, kind: 'cookie' });
  }
  return spans;
}

export const HEADER_RULES: Rule[] = [
  patternRule({
    kind: 'authorization',
    anchors: ['authorization'],
    pattern: String.raw`authorization${HEADER_VALUE}(?:Basic|Bearer|Token|Bot|Api-?Key|Key|OAuth|SSWS|Negotiate|NTLM|Splunk|GenieKey|DPoP|Digest|[\w-]{1,24}(?:key|token)) {1,4}(?:token=)?${CREDENTIALS}`,
    ignoreCase: true,
    accept: (value) => isRandom(value, 8) || (/\d|=$/.test(value) && !/^[a-z_]+=/.test(value) && isLiteral(value)),
  }),
  patternRule({
    kind: 'authorization',
    anchors: ['bearer '],
    pattern: `${WORD_START}bearer (?:${QUOTE} ?[+.] ?${QUOTE})?${CREDENTIALS}`,
    ignoreCase: true,
    accept: isRandom,
  }),
  patternRule({
    kind: 'authorization',
    anchors: ['Basic '],
    pattern: String.raw`${WORD_START}Basic ([A-Za-z\d+/]{12,512}={0,2})`,
    accept: (value) => /^[!-~]+:[ -~]*$/.test(Buffer.from(value, 'base64').toString('latin1')),
  }),
  // A cookie in a jar: a line of curl's file, or a browser's record.
  patternRule({
    kind: 'cookie',
    anchors: ['session', 'sessionid', '.sid'].flatMap((name) => [`${name}\t`, `${name}\\`, `${name}"`, `${name}'`]),
    pattern: String.raw`(?:(?<=\d(?:\t|\\{1,8}t)[\w.-]{0,32})[\w.-]{4,32}(?:\t|\\{1,8}t)|(?<=name${QUOTE}?: ?${QUOTE}[\w.-]{0,32})[\w.-]{4,32}${QUOTE},(?:${NEXT_LINE}| ?)${QUOTE}?value${QUOTE}?: ?${QUOTE})${CREDENTIALS}`,
    ignoreCase: true,
    accept: isRandom,
  }),
  { anchors: ['cookie', ' -b '], find: findCookies },
];
