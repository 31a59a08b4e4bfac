import { BLANK, lazyPattern, matchAt, NEXT_LINE, QUOTE } from './rule';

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
const OTHER_LABEL = String.raw`(?:${NEXT_LINE}|${BLANK}){0,2}${QUOTE}?(?!(?:default|value|fallback)\b)[\w$-]{1,40}${QUOTE}? ?[:=](?![:=>]|\w{1,20}\])`;
const STEP = [
  String.raw`\w{1,40}(?!["'\\])|[^\r\n\\;,({}#"'/&|]|\{ get; (?:set|init); \}`,
  String.raw`[,({"'](?!${OTHER_LABEL})(?:${NEXT_LINE})?`,
  String.raw`(?<=[=:[] ?)(?!${OTHER_LABEL})${NEXT_LINE}`,
  String.raw`\\{1,15}(?=["'t])|\|{1,2}|&(?=['\w])|#(?=\w)|/(?=\w)`,
].join('|');

// A step, once taken, is never taken another way: indentation could otherwise be split in exponentially many.
// A quote that opens a string is told from one that closes a string by what stands on each side.
const nextLiteral = lazyPattern(
  String.raw`(?:(?=(${STEP}))\1){0,40}?(?<=[\s(,=:[{>]|\\[nt]|[\s(,=][bfrNu@])${QUOTE}{1,2}(?![,:;)}\].])(?=[^\s"'\x60\\\d!@#$%^&*]{0,19}[\d!@#$%^&*]|[^\s"'\x60\\]{20})([^\s"'\x60\\]{6,512})(?=${QUOTE}(?! ?:))`,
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
