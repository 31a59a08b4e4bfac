/** Scripts that put no space between words. Each pair of their characters counts as one. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー`;
const LETTERS = String.raw`[[\p{L}\p{N}\p{M}]--[${UNSPACED}]]+`;
const TOKEN = new RegExp(String.raw`([${UNSPACED}]+)|${LETTERS}(?:[._\-]${LETTERS})*`, 'gv');
const IDENTIFIER = /[._]|[a-z][A-Z]|[a-zA-Z]-?\d|\d[a-zA-Z]/;

/** Words that begin alike for this long are taken for forms of one, in any language. */
const STEM = 6;

function pairsOf(run: string): string[] {
  const characters = Array.from(run);
  return characters.length < 2
    ? characters
    : characters.slice(1).map((second, at) => `${characters[at] ?? ''}${second}`);
}

/** What a text is about, each term with how much it says. Short words are the common ones, and names the rarest. */
export function termsOf(text: string): Map<string, number> {
  const terms = new Map<string, number>();
  // All that a web address tells is in its last part.
  for (const [token, unspaced] of text.replace(/https?:\/\/\S{1,300}\//g, '').matchAll(TOKEN)) {
    if (unspaced) for (const pair of pairsOf(unspaced)) terms.set(pair, /^\p{sc=Hiragana}+$/u.test(pair) ? 0.1 : 0.6);
    else if (token.length > 4 && IDENTIFIER.test(token)) terms.set(token.toLowerCase(), 2);
    else {
      const isName = /\d|^[A-Z]{2}|^[가-힣]/.test(token);
      terms.set(token.slice(0, STEM).toLowerCase(), isName ? 0.7 : Math.min(1, Math.max(0.1, (token.length - 3) / 4)));
    }
  }
  return terms;
}

/** The words to search by: `rateLimit` and `rate_limit` each give two. */
export const searchWords = (text: string): string[] =>
  [...text.matchAll(TOKEN)].flatMap(([token, unspaced]) =>
    unspaced ? pairsOf(unspaced) : token.split(/[._-]|(?<=\p{Ll})(?=\p{Lu})/u).map((word) => word.toLowerCase()),
  );
