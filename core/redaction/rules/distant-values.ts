import {
  BREAK,
  JOINED_WORDS,
  IN_LINE,
  lazyPattern,
  matchAt,
  NEWLINE,
  NEXT_LINE,
  QUOTE,
  type SecretSpan,
} from '../rule';
import { isSubject, looksLike, readName } from './labels';

// More than a sign stands between these names and their values, so the value must look the part as well.

const DECORATION = String.raw`(?:[ \t*\x60:=|│┃→—–>.…[-]|\\{1,8}t|</?[a-z]{1,6}>|<!\[CDATA\[|&quot;|%(?:2[02]|3[AD]))`;
const ALONE = String.raw`(?=[^\s"'\\]{6,512}${QUOTE}?,? {0,8}(?:${NEWLINE}|$|${QUOTE}[,}]))`;

const LINKS = [
  // Markup, table borders, leaders, and the escapes of HTML and URLs.
  String.raw`(?![.-]\w|>|:\w)${DECORATION}{1,40}(?<![\w ] |\w\.|\w\. )`,
  // An element with attributes.
  String.raw`(?: \w{1,24}=${QUOTE}[^\s"'\\]{0,120}${QUOTE}){0,3}>(?:<!\[CDATA\[)?(?=[^\s<]{1,512}<)`,
  // The value has the next line to itself.
  String.raw`(?:${QUOTE}?[:=>]|(?<=--[\w-]{1,48})(?: \\{1,8})?|(?: ${IN_LINE}{1,80}?)?:)(?:\*\*)? ?(?:${NEWLINE}(?:\x60{3}[a-z]{0,9})?){0,2}${NEXT_LINE}${QUOTE}?${ALONE}`,
  // The output of a command that prints it.
  String.raw`(?<=(?:\b|\\n)(?:cat|echo|printenv|print|get|show|read)[ -][\w ~./$"'{=\\-]{0,120})(?:\.txt|\}?${QUOTE}?|${IN_LINE}{0,120}?base64 (?:-d|-D|--decode))${NEWLINE}${ALONE}`,
  // A record whose other fields come between its name and its value.
  String.raw`(?:${QUOTE}(?:[, ]|: ?\{)|</\w{1,12}>|(?: created| generated)?[:.]?(?=${NEWLINE}))(?:(?!name\W{1,4}[A-Z]|[kK]ey\b|- |\}|/>)${IN_LINE}|${NEWLINE}){0,120}?(?<![A-Za-z]{2}|[^\\][a-z])(?:[vV]alue|default)(?:${QUOTE}? {0,16}[:=] {0,16}${QUOTE}?|>)`,
];

const VALUE = String.raw`(?![“‘]|[!&][a-z_]+\s)(?=[^\s"'\x60\\\d!@#$%^&*]{0,19}[\d!@#$%^&*]|[\w+/-]{20}|${JOINED_WORDS})((?:(?!&quot;|&\w{1,32}=|%2[26]|\*\*)[^${BREAK}<>[\]{}(),;|:]){6,256})(?![^${BREAK}<\]}),;|&%*])`;
const links = LINKS.map((link) => lazyPattern(link + VALUE));

export function findDistantValue(text: string, at: number, tail: string): SecretSpan[] | undefined {
  if (text[at + tail.length] === '(') return undefined;
  for (const link of links) {
    const match = matchAt(link(), text, at + tail.length);
    if (!match) continue;
    const name = readName(text, at, tail);
    if (!name || !isSubject(text, at)) return undefined;
    const [whole, word = ''] = match;
    const value = word.replace(/\.$/, '');
    const start = match.index + whole.length - word.length;
    if (looksLike(name, value, true)) return [{ start, end: start + value.length, kind: name.sensitivity }];
  }
  return undefined;
}
