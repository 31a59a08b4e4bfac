// The glob libraries build a regular expression, with which a pattern from a clone could take exponential time.

type Test = (text: string) => boolean;
/** `*` stands for any number of items, and a test for one. */
type Token = '*' | Test;

/** A test for a shell pattern with `*`, `?` and `[…]`, in which `/` is a character like any other. */
export function wildcard(pattern: string): Test {
  const tokens = (pattern.normalize().match(/\[!?\]?[^\]]*\]|[^]/gu) ?? []).map(toToken);
  return (text) => matches(tokens, text.normalize());
}

/** A pattern from the repository's root whose `*` also matches `/`. One that ends in `/` takes the whole folder. */
export const rootedWildcard = (pattern: string): Test => wildcard(pattern.replace(/^\.?\//, '').replace(/\/$/, '/*'));

/** A pattern whose `*` stays within a name, and `**` stands for any folders. Without a `/` it matches at any depth. */
export function glob(pattern: string): Test {
  const names = pattern.includes('/') ? pattern.replace(/^\.\//, '').split('/') : ['**', pattern];
  const tokens = names.map((name) => (name === '**' ? '*' : wildcard(name)));
  return (path) => matches(tokens, path.split('/'));
}

function matches(tokens: Token[], items: Iterable<string>): boolean {
  // For each token, whether those before it match the items so far.
  let reached = skipStars(tokens, [true]);
  for (const item of items) {
    const next: boolean[] = [];
    tokens.forEach((token, at) => {
      if (!reached[at]) return;
      if (token === '*') next[at] = true;
      else if (token(item)) next[at + 1] = true;
    });
    if (next.length === 0) return false;
    reached = skipStars(tokens, next);
  }
  return reached[tokens.length] === true;
}

function skipStars(tokens: Token[], reached: boolean[]): boolean[] {
  tokens.forEach((token, at) => {
    if (token === '*' && reached[at]) reached[at + 1] = true;
  });
  return reached;
}

function toToken(text: string): Token {
  if (text === '*') return text;
  if (text === '?') return () => true;
  const [, negated, members] = /^\[(!?)([^]+)\]$/.exec(text) ?? [];
  if (members === undefined) return (character) => character === text;
  const ranges = [...members.matchAll(/([^])(?:-([^]))?/gu)];
  return (character) =>
    ranges.some(([, from = '', to = from]) => from <= character && character <= to) !== Boolean(negated);
}
