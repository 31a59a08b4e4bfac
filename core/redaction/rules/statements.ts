import { lazyPattern, matchAt, QUOTE, type SecretSpan } from '../rule';
import { readLiterals } from '../values';
import { looksLike, LOOKUP, NAMES_AN_ID, readName } from './labels';

// Languages put all sorts of things between a name and its literal: a type, a wrapper, a fallback, a line break.

/** What follows a name in code, and not in prose. */
const code = lazyPattern(
  String.raw`(?:${QUOTE}?\]?(?:\[\d{0,4}\])? ?[:=(,{]|${QUOTE}?\]?${QUOTE}?\)|${QUOTE}?\]? [|?]{1,2}=| As \w| by lazy | FOR |${QUOTE} ${QUOTE})`,
);
/** The literal is all that is assigned, or what is used when nothing else is set. */
const ASSIGNED = /^[^,]*[=:][^,]*$|^\W*(?:b\W+)?$|(?:default(?:Value)? ?[=:]|\|\||\?\?| or)\W*$/;
/** The key of a map is not turned into bytes. */
const DECODED = /bytes|hex|decode/i;

export function findInStatement(text: string, at: number, tail: string): SecretSpan[] | undefined {
  if (!matchAt(code(), text, at + tail.length)) return undefined;
  const literals = readLiterals(text, at + tail.length);
  const name = literals && readName(text, at, tail);
  if (!name || (LOOKUP.test(name.name) && text[at + tail.length] === '(')) return undefined;

  // What is compared with a hash is one.
  if (/hash|sha\d|md5|digest/i.test(text.slice(Math.max(0, at - 8), at))) return undefined;

  const secret = literals.find(({ value, lead }) => {
    const isLookedUp = LOOKUP.test(lead) && /\w\(\W*$/.test(lead) && !/\)\./.test(lead) && !DECODED.test(lead);
    return (
      !isLookedUp &&
      !NAMES_AN_ID.test(lead) &&
      looksLike(DECODED.test(lead) ? { ...name, sensitivity: 'secret' } : name, value, ASSIGNED.test(lead))
    );
  });
  return secret && [{ start: secret.start, end: secret.end, kind: name.sensitivity }];
}
