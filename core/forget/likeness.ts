// A quotation is rarely exact: it is cut, wrapped, escaped for Markdown or JSON, or stripped of its markup.

/** Only the letters and digits, which all of that leaves alone. */
export const bare = (text: string): string =>
  text.replace(/&(?:#\d+|amp|lt|gt);|\\[nrt]|[^\p{L}\p{N}]/gu, '').toLowerCase();

/** Whether a text has some of what is being forgotten. */
export type Likeness = (text: string) => boolean;

/** In bare characters. Nothing shorter is looked for. */
export const SHORTEST = 6;
/** Shorter text turns up in unrelated places by chance. */
export const TELLING = 13;
const PIECE = 24;

/** Looks for any number of bare texts in one pass. */
function anyOf(needles: string[]): Likeness {
  const wanted = new Set(needles);
  const lengths = new Map<string, Set<number>>();
  for (const needle of wanted) {
    const start = needle.slice(0, SHORTEST);
    lengths.set(start, (lengths.get(start) ?? new Set<number>()).add(needle.length));
  }
  return (text) => {
    const letters = wanted.size > 0 ? bare(text) : '';
    for (let at = 0; at + SHORTEST <= letters.length; at++) {
      const candidates = lengths.get(letters.slice(at, at + SHORTEST));
      if (candidates) for (const length of candidates) if (wanted.has(letters.slice(at, at + length))) return true;
    }
    return false;
  };
}

/** Has one of these texts from start to end. */
export const wholeOf = (texts: string[]): Likeness => anyOf(texts.map(bare).filter(({ length }) => length >= TELLING));

/** Has a sentence of at least `least` characters from one of these texts, or some 35 characters of a long one. */
export function partOf(texts: string[], least = TELLING): Likeness {
  const sentences = texts.flatMap((text) => [text.slice(0, 2 * PIECE), ...text.split(/[.!?:]\s|[\n。！？]/)]).map(bare);
  return anyOf(sentences.filter(({ length }) => length >= least).flatMap(pieces));
}

function pieces(sentence: string): string[] {
  const all = [sentence.slice(-PIECE)];
  for (let at = 0; at + PIECE < sentence.length; at += PIECE / 2) all.push(sentence.slice(at, at + PIECE));
  return all;
}
