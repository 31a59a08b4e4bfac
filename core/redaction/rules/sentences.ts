import {
  hasSymbolAndDigit,
  isGenerated,
  isHexadecimal,
  isPassphrase,
  isPassword,
  isRandom,
  isWordy,
  SAMPLE_LENGTH,
  TECHNICAL_TERM,
} from '../appearance';
import {
  AFTER_ESCAPE,
  anyOf,
  BREAK,
  endOfMatch,
  lazily,
  lazyPattern,
  matchAt,
  NEWLINE,
  QUOTE,
  UNSPACED,
  type Rule,
  type SecretSpan,
} from '../rule';
import { fullEnd } from '../values';
import { isSubject, readName } from './labels';
import { wordsFor } from './languages';

// No table holds every way to introduce a secret. This rule takes any wording in any language, and weighs what stands
// between the noun and a value against the look of the value: the more it could be something else, the more is asked.

const KINDS = { password: 'password', secret: 'secret', key: 'token', login: 'password' };
type Noun = keyof typeof KINDS;

const LETTER = String.raw`a-z\xc0-\u06ff\u0900-\u09ff\u1e00-\u1eff`;
/** Scripts without spaces have no boundary to ask for, and the test passes there as a matter of course. */
const START = String.raw`(?:(?<![${LETTER}\d])|${AFTER_ESCAPE}|(?=[${UNSPACED}]))`;
const END = `(?:(?![${LETTER}])|(?<=[${UNSPACED}]))`;
const listed = (list: Parameters<typeof wordsFor>[0]): string => `(?:${wordsFor(list).join('|')})`;

const OPENERS = String.raw`[\s"'\x60\\*([「『“‘«„【（]*$`;
const SIGN = '[:：=—–→>-]';
const patterns = lazily(() => ({
  other: new RegExp(`${START}${listed('others')}`, 'i'),
  owner: new RegExp(`${START}${listed('owners')}`, 'i'),
  ownerLast: new RegExp(`${START}${listed('owners')}[${LETTER}]{0,3}(?::$|=?${OPENERS})`, 'i'),
  resumer: new RegExp(`${START}${listed('resumers')}`, 'i'),
  pointer: new RegExp(`(?:${SIGN}|${START}${listed('pointers')})${OPENERS}`, 'i'),
}));
/** "… is the staging key", "…をパスワードに", `echo … > token`. The second group, as in "… for the token", says less. */
const valueBefore = lazily(
  () =>
    new RegExp(
      String.raw`(?<=(?:^|[${BREAK}(](?<!\\)|${AFTER_ESCAPE})([^${BREAK}]{8,256})[${BREAK}]{0,2}?(?:(?: \(|( (?:for|in|into) ))(?=the|my|y?our|new)| >>? ?[\w~./-]{0,80}|(?: in)?[ 」]?${START}(?:作[为為]|当作?|${listed('pointers')})${END}) ?((?:[${LETTER}'-]{1,16} ){0,3}[\w${UNSPACED}-]{0,12}?))`,
      'diy',
    ),
);

const REACH = 120;
/** Part of nearly every secret and of no word. Without it near, the sentence need not be read. */
const UNUSUAL = String.raw`(?:[A-Za-z](?:[\d!@#%^]|[$&*]\w|[._-][A-Za-z]{3,12}[._-]\w)|\d[a-zA-Z]|[a-z][A-Z]{2})`;
const unusualAhead = lazyPattern(
  String.raw`.{0,${REACH}}?${UNUSUAL}|.{0,${REACH}}(?:\r?\n){1,2}[ \x60*]{0,8}(?:[\w ]{1,16}: )?\S{0,16}?${UNUSUAL}`,
);
const unusualBehind = lazyPattern(String.raw`(?<=${UNUSUAL}.{0,64}?)`);
const isNearUnusual = (text: string, at: number): boolean =>
  (matchAt(unusualAhead(), text, at) ?? matchAt(unusualBehind(), text, at)) !== null;

// What parts two words is taken whole, or backslashes could be split in exponentially many ways.
const nextWord = lazyPattern(
  String.raw`(?=((?:\\{1,8}(?:[bfnrt]|u[\da-fA-F]{4})|\*\*|[([](?=\w|${QUOTE})|[${BREAK}]){0,60}))\1(?<!\\)((?:[a-z_]{4,24}|[A-Z_]{3,24}|[\w-]{1,24}(?=.[\w+/-]{20}))[:=](?=[^=\s])|(?:(?!\*\*(?:\W|$))[^${BREAK}]){1,${SAMPLE_LENGTH}})`,
);

const CLAUSE_END = /[,;，；、،。！？\n]|[.!?](?!\w)/;
/** A line that ends in a colon goes on in the next, if that holds nothing else. */
const SENTENCE_END = /[.!?]\s|[。！？]|\n(?<![:：]\W{1,8})|\n.*\w/;
const PLACE = /\b(?:in|at|on|of|from|by|for|via|under|see|into)(?: the)?[ "'`*]*$/i;
/** Statements, and the step from one string or field to the next. */
const CODE = /[{};]|\w\(|=>|\w=.*\s| \w+=\W*$|\w.*" ?: ?"|",\s*"/;
const OWN_LINE = /\n[ `*]*$/;
const MAX_CLAUSE = 32;

/**
 * How much the words between a noun and a value say that the value is the noun.
 * - `firm`: they point at it.
 * - `close`: they are a few words of one clause, and name nothing else.
 * - `loose`: they do not rule it out.
 */
type Bond = 'loose' | 'close' | 'firm';

function bondOf(escaped: string): Bond | undefined {
  const gap = escaped
    .replace(/\\+[nr]|\r/g, '\n')
    .replace(/\\+t|\t/g, ' ')
    .replaceAll('\\', '');
  const { other, owner, ownerLast, pointer, resumer } = patterns();
  if (other.test(gap.replace(/([a-z])([A-Z])/g, '$1 $2')) || CODE.test(gap)) return undefined;
  if (ownerLast.test(gap) || PLACE.test(gap)) return undefined;
  const words = gap.replace(/\P{L}*$/u, '');
  const isPointed = pointer.test(gap) || words === '' || words === "'s";
  const [, ...clauses] = words.split(CLAUSE_END);
  const last = clauses.at(-1);
  const isOver = SENTENCE_END.test(gap);
  const isStillMeant =
    last === undefined
      ? !isOver
      : last.length <= MAX_CLAUSE &&
        !owner.test(last) &&
        (resumer.test(last) || !/\p{L}/u.test(last.replace(pointer, '')));
  if (isPointed && isStillMeant) return 'firm';
  if (isOver) return OWN_LINE.test(gap) ? 'loose' : undefined;
  return last === undefined && gap.length <= MAX_CLAUSE && !owner.test(gap) ? 'close' : 'loose';
}

function fits(noun: Noun, value: string, bond: Bond): boolean {
  const isFirm = bond === 'firm';
  if (TECHNICAL_TERM.test(value)) return false;
  if (noun === 'login') return hasSymbolAndDigit(value);
  if (isHexadecimal(value) || (/^[a-z\d]+$/.test(value) && isRandom(value, 24))) {
    // Forty digits are left to be a commit, and a UUID to be the key of a row.
    if (value.includes('-')) return isFirm && noun === 'secret';
    return value.length !== 40 && (isFirm || (bond === 'close' && noun === 'secret'));
  }
  if (isGenerated(value) && value.length >= 20) return true;
  if (noun === 'key') return false;
  // Secrets in a store have names such as `smtp-relay-01`.
  const isLong = /(?:[._-].*){3}/.test(value) || (noun === 'password' && /\d\d/.test(value));
  if (isPassphrase(value)) return noun === 'password' ? bond !== 'loose' || isLong : isFirm && isLong;
  if (noun === 'secret') return hasSymbolAndDigit(value);
  if (!isPassword(value)) return false;
  // One word and a number may be a product and its version.
  if (isFirm || (bond === 'close' && /^(?:[A-Z][a-z]+){2,}\d\d+$/.test(value))) return true;
  return hasSymbolAndDigit(value) || (value.length >= 12 && !isWordy(value));
}

/** The marks that end a sentence or a bracket are no part of the word before them. */
const withoutPunctuation = (word: string): string => word.replace(/(?<![.,;:?)\]])[.,;:?)\]]+$/, '');

function findAfter(text: string, from: number, noun: Noun): SecretSpan | undefined {
  if (!matchAt(unusualAhead(), text, from)) return undefined;
  for (let end = from, match; end < from + REACH && (match = matchAt(nextWord(), text, end));) {
    const [whole, , word = ''] = match;
    end += whole.length;
    const value = word.length < SAMPLE_LENGTH ? withoutPunctuation(word) : word;
    if (noun === 'key' && /^(?:\w')?api$/i.test(value)) noun = 'secret';
    if (value.length < 7 || !fits(noun, value, 'firm')) continue;
    const start = end - word.length;
    const gap = text.slice(from, start);
    // Far from its noun, a word and two digits is a product and its version.
    if (gap.length > MAX_CLAUSE / 2 && /^[A-Z][a-z]+\d\d$/.test(value) && /\s$/.test(gap)) continue;
    const bond = bondOf(gap);
    if (bond && fits(noun, value, bond))
      return { start, end: fullEnd(text, { end: start + value.length, sample: value }), kind: KINDS[noun] };
  }
  return undefined;
}

/** A generated value needs less of a sentence: "why does … fail? it's the API token", or a comment. */
const generatedBefore = lazyPattern(
  String.raw`(?=[a-z]{3,9}\b(?![.-]\w))(?<=(?:^|[\s"'\x60=])([\w+/-]{20,255}={0,2})${QUOTE}?(?:(?:[ ,?]{1,2}\w{1,12}){0,6}(?:,? is| as|[ ,?<←—-]{1,4}(?:it|that)'s) (?:the|my|your|our|that|this) (?:[a-z]{1,16} ){0,3}|;? {1,4}(?:#|//) (?:[a-z]{1,16} ){0,3}))`,
  'di',
);

function findBefore(text: string, at: number, noun: Noun): SecretSpan | undefined {
  if (!matchAt(unusualBehind(), text, at)) return undefined;
  const [from = 0, to = 0] = matchAt(generatedBefore(), text, at)?.indices?.[1] ?? [];
  if (isGenerated(text.slice(from, to))) return { start: from, end: to, kind: KINDS[noun] };
  const match = matchAt(valueBefore(), text, at);
  const [start, end] = match?.indices?.[1] ?? [];
  if (start === undefined || end === undefined) return undefined;
  const lead = text.slice(Math.max(0, start - 16), start);
  const isOther = patterns().other.test(`${lead} ${match?.[3]}`) || patterns().owner.test(lead);
  return !isOther && fits(noun, text.slice(start, end), noun === 'key' || match?.[2] ? 'close' : 'firm')
    ? { start, end, kind: KINDS[noun] }
    : undefined;
}

function findInSentence(text: string, at: number, end: number, noun: Noun): SecretSpan[] | undefined {
  const span = findAfter(text, end, noun) ?? findBefore(text, at, noun);
  if (!span || !isSubject(text, at)) return undefined;
  // "The hash of the key is …", "the token id", "公開鍵".
  const clause =
    text
      .slice(Math.max(0, at - 28), at)
      .split(CLAUSE_END)
      .at(-1) ?? '';
  const isHash = !isPassword(text.slice(span.start, span.end)) || noun === 'key';
  if (isHash && patterns().other.test(clause)) return undefined;
  return span.start < at && patterns().other.test(text.slice(end, end + 8)) ? undefined : [span];
}

/** "The password prompt is …" is about a prompt. */
const TOPICS = anyOf(`
  reset(?!\\sto) prompt logic policy endpoint service server form flow page manager check validation rule
  length strength type count limit usage store bucket refresh rotation exchange`);
/** In prose, and with the endings that other languages give to these words. */
const englishNoun = lazyPattern(
  String.raw`(pass(?:word|wd|phrase|code)?|pwd?|secret|token|key|cred(?:ential)?)(?:s|-?nya|e[nmt]|[aiu][lm]?)?(?! ${TOPICS}s?\b(?![:-]))(?=[\x60*)]{0,2}(?:,? [^=|?&+{]|: \D|: \d|:?${NEWLINE}|'s |[^\0-\x7f])|\)?[.,?!]?(?:$|\\|")|[.,?!]\s)`,
  'i',
);
const inProse = lazyPattern(
  String.raw`(?<=[^\s;{}(,|*] \W{0,2}[\w~./-]{0,40}|[^\0-\x7f][\w-]{0,40})|\w+(?:(?:'s)? [^\s=]|[^\0-\x7f])`,
);

const shortForPassword = lazyPattern(String.raw`(?<=^|\n|\\n|(?:,|the|my|and) )[Pp]ass(?: is |: )`);

const ENGLISH_RULE: Rule = {
  anchors: ['pass', 'pwd', ' pw', 'pw ', 'secret', 'token', 'key', 'cred'],
  find(text, anchorAt) {
    const at = text[anchorAt] === ' ' ? anchorAt + 1 : anchorAt;
    const [whole, tail = ''] = matchAt(englishNoun(), text, at) ?? [];
    if (!whole || !matchAt(inProse(), text, at)) return undefined;
    const end = at + whole.length;
    if (!isNearUnusual(text, at)) return undefined;
    const { name, sensitivity } = readName(text, at, tail === 'cred' ? 'creds' : tail) ?? {};
    if (!name || (/^pass$/i.test(name) && !matchAt(shortForPassword(), text, at))) return undefined;
    const noun =
      sensitivity === 'password' || /^p(?:wd|ass)$/i.test(name) ? 'password' : /^key$/i.test(name) ? 'key' : 'secret';
    return findInSentence(text, at, end, noun);
  },
};

/** The inflection of a stem. In a script without spaces, the next word follows instead. */
const ENDING = String.raw`(?:(?<=[${UNSPACED}])|[${LETTER}]{0,6}(?![${LETTER}\d+/]))`;

function nounRule(noun: Noun): Rule {
  const entries = wordsFor(noun);
  const word = lazily(() => {
    const longestFirst = entries.toSorted((a, b) => b.length - a.length);
    const parts = longestFirst.filter((entry) => entry.startsWith('-')).map((entry) => entry.slice(1));
    return new RegExp(`(?:${[...parts, `${START}(?:${longestFirst.join('|')})`].join('|')})${ENDING}`, 'iy');
  });
  return {
    anchors: entries.map((entry) => entry.replace(/^-/, '')),
    find(text, at) {
      if (!isNearUnusual(text, at)) return undefined;
      const end = endOfMatch(word(), text, at);
      const isApiKey = noun === 'key' && /api\W?$/i.test(text.slice(Math.max(0, at - 4), at));
      return end > at ? findInSentence(text, at, end, isApiKey ? 'secret' : noun) : undefined;
    },
  };
}

export const SENTENCE_RULES: Rule[] = [
  ENGLISH_RULE,
  ...(['password', 'secret', 'key', 'login'] as const).map(nounRule),
];
