import { isLiteral, isOrdinaryData, SAMPLE_LENGTH } from './appearance';
import {
  BLANK,
  BREAK,
  endOfMatch,
  JOINED_WORDS,
  lazyPattern,
  matchAt,
  NEXT_LINE,
  QUOTE,
  WORD_START,
  type Rule,
} from './rule';

/** The value after a label. Its ends never split an escape, nor does it run past the end of a JSON string. */
export interface Value {
  start: number;
  end: number;
  quoted: boolean;
  /** The value, or the start of a long one, in which case `end` is the sample's: see `fullEnd`. */
  sample: string;
}

const OPENING_QUOTE = new RegExp(`(?:[bfrNu@](?=["'\\\\]))?(?:${QUOTE}{2}(?=${QUOTE}\\w))?(${QUOTE}|[“‘「«])`, 'y');
const CURLY_QUOTES: Record<string, string> = { '“': '”', '‘': '’', '「': '」', '«': '»' };
/** What follows a quote that closes a string, where it could be taken to open one. */
const AFTER_STRING = /\s|[,:;)}\]](?:[\s"'\\,;)}\]{[]|true|false|null|$)|[,:][\d.eE+-]{1,32}[\s,}\]\\]|$|\+ /y;
const JSON_STRING_END = /\s{0,64}(?:[,:}\]]|$)|\s{64}/y;
/** Outside a string, where a marker in its place would break the document. */
const JSON_LITERAL = /(?<="\s{0,32}:\s{0,32})(?:[[{]|(?:[\d.eE+-]{1,64}|true|false|null)(?![^\s,}\]\\]))/y;
// Some JSON writers escape the punctuation of Base64.
const BARE_CHARACTER = String.raw`(?:[^${BREAK}<;&,\0-\x1f]|\\{1,7}(?:/|u00(?:2[bf]|3d))|<(?!/|br)|[;&,](?![${BREAK};&]|$|[\w .-]{1,32}[=:(]))`;
const BARE = new RegExp(`${BARE_CHARACTER}{1,${SAMPLE_LENGTH}}`, 'iy');
const REST = new RegExp(String.raw`[^${BREAK}<;&,)}\]]*`, 'y');
const ESCAPED_PUNCTUATION = /\\{1,7}(?:\/|u00(?:2[bf]|3d))/iy;

export function readValue(text: string, at: number): Value | undefined {
  const opening = matchAt(OPENING_QUOTE, text, at);
  return opening ? readQuoted(text, at + opening[0].length, opening[1] ?? '') : readBare(text, at);
}

/** Where a value ends, however long it is. */
export function fullEnd(text: string, value: Pick<Value, 'end' | 'sample'>): number {
  if (value.sample.length < SAMPLE_LENGTH) return value.end;
  let end = value.end;
  for (let before = -1; end > before;) {
    before = end;
    end = endOfMatch(ESCAPED_PUNCTUATION, text, endOfMatch(REST, text, end));
  }
  return end;
}

function readBare(text: string, start: number): Value | undefined {
  if (matchAt(JSON_LITERAL, text, start)) return undefined;
  let sample = text.slice(start, endOfMatch(BARE, text, start));
  if (sample.length < SAMPLE_LENGTH) {
    while (endsWithPunctuation(sample)) sample = sample.slice(0, -1);
  }
  return sample ? { start, end: start + sample.length, quoted: false, sample } : undefined;
}

/** The sentence's full stop or the bracket around the value, which is not part of it. */
function endsWithPunctuation(value: string): boolean {
  const last = value.at(-1);
  if (!last) return false;
  if (last === '.') return !value.endsWith('...');
  const bracket = ')}]>'.indexOf(last);
  return bracket < 0 ? ',;:'.includes(last) : !value.includes('({[<'.charAt(bracket));
}

function readQuoted(text: string, start: number, opening: string): Value | undefined {
  if (matchAt(AFTER_STRING, text, start)) return undefined;
  const quote = CURLY_QUOTES[opening] ?? opening.at(-1);
  // At each level of JSON, a closing quote has as many backslashes as its opening one, and a literal backslash twice
  // as many as a quote counts with its own.
  const depth = opening.length - 1;
  let backslashes = 0;
  for (let i = start; i < text.length; i++) {
    const character = text.charAt(i);
    if (character === '\\' && backslashes < 32) {
      backslashes++;
      continue;
    }
    const closes = character === quote && backslashes % (2 * depth + 2) === depth;
    if (closes) return { start, end: i - depth, quoted: true, sample: text.slice(start, i - depth) };
    const endsLine = character === '\n' || (character === 'n' && backslashes > 0) || backslashes >= 32;
    const endsOuterString = character === '"' && (backslashes < depth || matchAt(JSON_STRING_END, text, i + 1));
    if (endsLine || endsOuterString || i - start > SAMPLE_LENGTH) break;
    backslashes = 0;
  }
  // Long, cut off or never closed: take the first word.
  return readBare(text, start);
}

/** A string without spaces in a statement of code. */
export interface Literal {
  start: number;
  end: number;
  value: string;
  /** The code between the start of the search and the literal. */
  lead: string;
}

const MAX_LITERALS = 4;
/** A field, keyword argument or attribute with a name of its own ends what the earlier name says. */
const OTHER_LABEL = String.raw`(?:${NEXT_LINE}|${BLANK}){0,2}${QUOTE}?(?!(?:default(?:Value)?|value|fallback|with|base64Encoded)\b)[\w$-]{1,40}${QUOTE}? ?[:=](?![:=>]|//|\w{1,20}\])`;
const STEP = [
  String.raw`https?://[\w./:-]{1,128}`,
  String.raw`\w{1,40}(?!["'\\])|[^\r\n\\;,({}#"'/&|]|\{ get; (?:set|init); \}`,
  String.raw`[,({"'](?!${OTHER_LABEL})(?:${NEXT_LINE})?`,
  String.raw`(?<=[=:[] ?)(?!${OTHER_LABEL})${NEXT_LINE}`,
  String.raw`\\{1,15}(?=["'t])|\|{1,2}|&(?=['\w])|#(?=\w)|/(?=\w)`,
].join('|');

// A step, once taken, is never taken another way: indentation could otherwise be split in exponentially many.
// A quote that opens a string is told from one that closes a string by what stands on each side.
const nextLiteral = lazyPattern(
  String.raw`(?:(?=(${STEP}))\1){0,40}?(?<=[\s(,=:[{>]|\\[nt]|[\s(,=][bfrNu@])${QUOTE}{1,2}(?![,:;)}\].])(?=[^\s"'\x60\\\d!@#$%^&*]{0,19}[\d!@#$%^&*]|[^\s"'\x60\\]{20}|${JOINED_WORDS})([^\s"'\x60\\]{6,512})(?=${QUOTE}(?! ?:))`,
);

/** The first few literals from here to the end of the statement that are more than a short word. */
export function readLiterals(text: string, from: number): Literal[] | undefined {
  let literals: Literal[] | undefined;
  for (let end = from, match; (match = matchAt(nextLiteral(), text, end));) {
    const [whole, , value = ''] = match;
    end += whole.length;
    const start = end - value.length;
    if ((literals ??= []).push({ start, end, value, lead: text.slice(from, start) }) === MAX_LITERALS) break;
  }
  return literals;
}

/** Another flag, the ports of `docker run -p`, or too little to be a password. */
const OTHER_ARGUMENT = /^-[a-zA-Z-]*(?:=|$)|^-[a-zA-Z]\d+$|^[\d.]+:[\d:]+$|^.{1,3}$/;

/** A place where a command or function takes a secret, so that any literal there is one. `before` leads up to it. */
export function argumentRule(callee: string, before: string): Rule {
  const lead = lazyPattern((/^[A-Z.]/.test(callee) ? '' : WORD_START) + callee.replace(/[.(]/g, '\\$&') + before);
  return {
    anchors: [callee],
    find(text, at) {
      const start = endOfMatch(lead(), text, at);
      const value = start > at ? readValue(text, start) : undefined;
      if (!value || !isLiteral(value.sample) || isOrdinaryData(value.sample)) return undefined;
      if (!value.quoted && OTHER_ARGUMENT.test(value.sample)) return undefined;
      return [{ start: value.start, end: fullEnd(text, value), kind: 'password' }];
    },
  };
}
