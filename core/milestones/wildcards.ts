type Token = '*' | ((character: string) => boolean);

/**
 * A test for shell wildcards whose `*` also matches `/`. A pattern that ends in `/` takes the whole folder.
 * It builds no regular expression, with which a cloned pattern could take exponential time.
 */
export function wildcard(pattern: string): (path: string) => boolean {
  const whole = pattern
    .normalize()
    .replace(/^\.?\//, '')
    .replace(/\/$/, '/*');
  const tokens = (whole.match(/\[!?\]?[^\]]*\]|[^]/gu) ?? []).map(toToken);
  return (path) => {
    // For each token, whether those before it match the text so far.
    let reached = skipStars(tokens, [true]);
    for (const character of path.normalize()) {
      const next: boolean[] = [];
      tokens.forEach((token, at) => {
        if (!reached[at]) return;
        if (token === '*') next[at] = true;
        else if (token(character)) next[at + 1] = true;
      });
      reached = skipStars(tokens, next);
    }
    return reached[tokens.length] === true;
  };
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
