import { hasSymbolAndDigit, isGenerated, isHexadecimal, isPassphrase } from '../appearance';
import { IN_LINE, JOINED_WORDS, lazyPattern, matchAt, QUOTE, type Rule } from '../rule';
import { isSubject, LOOKUP, NAMES_AN_ID, readName, type Name } from './labels';

// A literal with no name of its own, on a line that names a secret: `setValue("…", forHeader: "X-Api-Key")`, or any
// statement with the comment "hardcoded password".

const GAP = `${IN_LINE}{0,64}?`;
const UNNAMED = String.raw`(?<=\(|, |[\]=]\s?= |[a-z] )`;
const LITERAL = String.raw`${UNNAMED}${QUOTE}(?=[A-Za-z._-]{0,19}[\d!@#$%^&*+/]|${JOINED_WORDS})([^\s"'\x60\\]{8,128})${QUOTE}(?!:)`;
const NAME = String.raw`(?=([a-z]{3,10})(?![a-z\d_(.-]))`;
const places = [`${NAME}${GAP}${LITERAL}`, `${NAME}(?<=${LITERAL}${GAP})`].map((source) => lazyPattern(source, 'di'));

function fits({ name, sensitivity }: Name, value: string): boolean {
  if (isHexadecimal(value))
    return (
      (name === 'token' || (sensitivity === 'secret' && /key|token/i.test(name))) && /^(?:\w{32}){1,2}$/.test(value)
    );
  if (isGenerated(value) && value.length >= 24) return true;
  return sensitivity === 'password' && (hasSymbolAndDigit(value) || isPassphrase(value));
}

export const LOOSE_LITERAL_RULE: Rule = {
  anchors: ['passw', 'secret', 'token', 'key', 'auth'],
  find(text, at) {
    for (const place of places) {
      const match = matchAt(place(), text, at);
      const [start, end] = match?.indices?.[2] ?? [];
      if (start === undefined || end === undefined) continue;
      const name = readName(text, at, match?.[1] ?? '');
      if (!name || !fits(name, text.slice(start, end)) || !isSubject(text, at)) continue;
      const lead = text.slice(Math.max(0, start - 24), start);
      if (!NAMES_AN_ID.test(lead) && !LOOKUP.test(lead)) return [{ start, end, kind: name.sensitivity }];
    }
    return undefined;
  },
};
