/** UTF-16 offsets of a secret, without its label or quotes. */
export interface SecretSpan {
  start: number;
  end: number;
  kind: string;
}

/**
 * One way to recognise a secret. To keep the search linear, `find` reads a bounded stretch of text unless it reports
 * what it read: a rule is not asked again about text that it has already covered.
 */
export interface Rule {
  /** Literal texts in any case, of three or more characters if all are Latin-1. The rule runs only where one stands. */
  anchors: readonly string[];
  find(text: string, at: number): SecretSpan[] | undefined;
}

// Pieces of patterns. Text may be inside JSON strings, where each level doubles the backslashes.
export const NEWLINE = String.raw`(?:\r?\n|(?:\\{1,8}r)?\\{1,8}n)`;
export const BLANK = String.raw`(?:[ \t]|\\{1,8}t)`;
export const QUOTE = String.raw`(?:\\{0,15}["'\x60])`;
export const SLASH = String.raw`(?:\\{0,7}/)`;
/** A line break and the margin after it: indentation, a line number, the sign of a diff, the dash of a list. */
export const NEXT_LINE = String.raw`${NEWLINE}(?: {0,8}\d{1,6}(?:[→:|-]|\t|\\{1,8}t))?[+-]?${BLANK}{0,40}(?:- )?`;
/** One character or escape that does not end the line. */
export const IN_LINE = String.raw`(?:[^\r\n\\]|\\{1,15}[^\r\n\\rn])`;
/** For a character class: the scripts whose words touch a value with no space between. */
export const UNSPACED = String.raw`\u0e00-\u0eff\u3040-\ud7a3`;
/** For a character class: what ends an unquoted value, with the punctuation of other scripts. */
export const BREAK = String.raw`\s"'\x60\\«»${UNSPACED}\u060c\u061f\u0964\u2013-\u201f\u3000-\u303f\uff01-\uff65`;
/** Three joined words, which may be the start of a passphrase. */
export const JOINED_WORDS = '[A-Za-z]{3,12}[._-][A-Za-z]{3,12}[._-][A-Za-z]';
/** The letter that ends an escape or a colour code does not belong to the word after it. */
export const AFTER_ESCAPE = String.raw`(?<=\\[nrt]|\\u[\da-fA-F]{4}|%[\dA-F]{2}|\[[\d;]{0,12}[mK])`;
export const WORD_START = `(?:(?<![A-Za-z0-9])|${AFTER_ESCAPE})`;

/** A pattern for any one word of a list with spaces between. */
export const anyOf = (list: string): string => `(?:${list.trim().replace(/\s+/g, '|')})`;

/** Runs a sticky pattern at one place. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Where a sticky pattern's match ends, or `at` if it has none. */
export function endOfMatch(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : at;
}

/** Makes a thing on first use, since most rules never run in a short-lived process. */
export function lazily<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

/** A sticky pattern, built on first use. */
export const lazyPattern = (source: string, flags = ''): (() => RegExp) =>
  lazily(() => new RegExp(source, `y${flags}`));

export interface PatternRow {
  kind: string;
  anchors: readonly string[];
  /** Matched from the anchor's first character. The first group is the secret. */
  pattern: string;
  ignoreCase?: boolean;
  accept: (value: string) => boolean;
  /** A test of the anchor's place that is too slow to run before the pattern has matched. */
  where?: (text: string, at: number) => boolean;
}

export function patternRule({ kind, anchors, pattern, ignoreCase, accept, where }: PatternRow): Rule {
  const compiled = lazyPattern(pattern, ignoreCase ? 'di' : 'd');
  return {
    anchors,
    find(text, at) {
      const range = matchAt(compiled(), text, at)?.indices?.[1];
      if (!range || !accept(text.slice(...range)) || where?.(text, at) === false) return undefined;
      return [{ start: range[0], end: range[1], kind }];
    },
  };
}
