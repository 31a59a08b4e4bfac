import { IN_LINE, lazyPattern, matchAt, NEWLINE, NEXT_LINE, QUOTE, type Rule, type SecretSpan } from '../rule';
import { isSubject, looksLike, OTHER_THING, PLAIN_NAME_ANCHORS, readName, readPlainTail } from './labels';

// More than a sign stands between these names and their values, so the value must look the part as well.

const DECORATION = String.raw`(?:[ \t*\x60:=|│┃→—–>.…[-]|\\{1,8}t|</?[a-z]{1,6}>|<!\[CDATA\[|&quot;|%(?:2[02]|3[AD]))`;
const ALONE = String.raw`(?=[^\s"'\\]{6,512}${QUOTE}?,? {0,8}(?:${NEWLINE}|$|${QUOTE}[,}]))`;
const WORD = String.raw`(?!${OTHER_THING})[A-Za-z][a-z'’-]{0,15}`;
const ASIDE = String.raw`(?: (?:${WORD}|${QUOTE}[\w.@-]{1,24}${QUOTE}|\((?!${OTHER_THING})[\w ,!-]{1,40}\))){0,6}`;

const LINKS = [
  // Markup, table borders, leaders, and the escapes of HTML and URLs.
  String.raw`(?![.-]\w|>|:\w)${DECORATION}{1,40}(?<![\w ] |\w\.|\w\. )`,
  // An element with attributes.
  String.raw`(?: \w{1,24}=${QUOTE}[^\s"'\\]{0,120}${QUOTE}){0,3}>(?:<!\[CDATA\[)?(?=[^\s<]{1,512}<)`,
  // The value has the next line to itself.
  String.raw`(?:${QUOTE}?[:=>]|(?<=--[\w-]{1,48})(?: \\{1,8})?|(?: ${IN_LINE}{1,80}?)?:)(?:\*\*)? ?(?:${NEWLINE}(?:\x60{3}[a-z]{0,9})?)?${NEXT_LINE}${QUOTE}?${ALONE}`,
  // The output of a command that prints it.
  String.raw`(?<=(?:\b|\\n)(?:cat|echo|printenv|print|get|show|read)[ -][\w ~./$"{\\-]{0,80})(?:\.txt|\}?${QUOTE}?|${IN_LINE}{0,120}?base64 (?:-d|-D|--decode))${NEWLINE}${ALONE}`,
  // A record whose other fields come between its name and its value.
  String.raw`(?:${QUOTE}(?:[, ]|: ?\{)|</\w{1,12}>|:?(?=${NEWLINE}))(?:(?!name\W{1,4}[A-Z]|[kK]ey\b|- |\}|/>)${IN_LINE}|${NEWLINE}){0,120}?(?<![A-Za-z]{2}|[^\\][a-z])(?:[vV]alue|default)(?:${QUOTE}? {0,16}[:=] ?${QUOTE}?|>)`,
  // A sentence that points at it.
  String.raw`(?:\x60|\*\*)?(?:${ASIDE}(?::(?:\*\*)?| is| was| to)|'s) (?:${QUOTE}|\*\*)?`,
];

const VALUE = String.raw`(?![“‘]|[!&][a-z_]+\s)(?=[^\s"'\x60\\\d!@#$%^&*]{0,19}[\d!@#$%^&*]|[\w+/-]{20})((?:(?!&quot;|%2[26]|\*\*)[^\s"'\x60\\<>[\]{}(),;|:]){6,256})(?![^\s"'\x60\\<\]}),;|&%*])`;
const links = LINKS.map((link) => lazyPattern(link + VALUE));

function findDistantValue(text: string, at: number): SecretSpan[] | undefined {
  const tail = readPlainTail(text, at);
  if (!tail || text[at + tail.length] === '(') return undefined;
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

export const DISTANT_VALUE_RULE: Rule = { anchors: PLAIN_NAME_ANCHORS, find: findDistantValue };
