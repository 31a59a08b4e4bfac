/** One simple command of a command line. */
export interface ShellStep {
  /** Without their quotes, and without redirections. */
  words: string[];
  /** The same words as they were typed. */
  typed: string[];
  /** The files that its output is sent to. */
  outputs: string[];
  /** What joins it to the next step. A line break counts as `;`. */
  then: '&&' | '||' | '|' | ';' | '&' | '';
}

const MAX_LENGTH = 20_000;
const OPERATOR = /&&|\|\||\|&?|\d?[<>]&[\d-]|&>>?|\d?>>?|<{1,3}|[;&\n()`]/;
const WORD = /(?:"[^"\\]*(?:\\[^][^"\\]*)*"|'[^']*'|\\[^]|[^\s;&|()`<>"'\\]+)+/;
const TOKEN = new RegExp(`#.*|${OPERATOR.source}|${WORD.source}|\\S`, 'g');
const JOINS: Record<string, ShellStep['then']> = { '&&': '&&', '||': '||', '|': '|', '|&': '|', ';': ';', '&': '&' };
const KEYWORD = /^(?:if|then|else|for|while|until|do|case|function|[{}!])$/;

/**
 * A line's operators and words as they were typed, less copies of a stream such as `2>&1`. The libraries for this take
 * backslashes out of Windows' paths, and do not tell a line break from a space.
 */
export const shellTokens = (line: string): string[] =>
  (line.replace(/\\\r?\n/g, ' ').match(TOKEN) ?? []).filter((token) => !/^\d?[<>]&/.test(token));

export const unquote = (word: string): string =>
  word.replace(
    /"([^"\\]*(?:\\[^][^"\\]*)*)"|'([^']*)'/g,
    (_, double?: string, single?: string) => double ?? single ?? '',
  );

/** Splits a flat command line. Undefined for one with nesting or a here-document, where the words alone mislead. */
export function parseShellLine(line: string): ShellStep[] | undefined {
  if (line.length > MAX_LENGTH) return undefined;
  const text = line.trim();
  const steps: ShellStep[] = [];
  let step: ShellStep | undefined;
  let redirection = '';
  for (const token of shellTokens(/^\(([^()]*)\)$/.exec(text)?.[1] ?? text)) {
    if (token.startsWith('#')) continue;
    if (/^(?:[()"']|<<+)$/.test(token) || /`|\$\(/.test(token.replace(/'[^']*'/g, ''))) return undefined;
    if (token === '\n' || Object.hasOwn(JOINS, token)) {
      if (step) step.then = JOINS[token] ?? ';';
      step = undefined;
      continue;
    }
    if (!step && KEYWORD.test(token)) return undefined;
    if (!step) steps.push((step = { words: [], typed: [], outputs: [], then: '' }));
    if (/^[\d&]?[<>]/.test(token)) {
      redirection = token;
      continue;
    }
    if (redirection.includes('>')) step.outputs.push(unquote(token));
    if (redirection === '') {
      step.words.push(unquote(token));
      step.typed.push(token);
    }
    redirection = '';
  }
  return steps;
}

/** `./node_modules/.bin/jest` and `JEST.cmd` are both `jest`. */
export const programName = (word = ''): string =>
  word
    .replace(/^.*[\\/]/, '')
    .replace(/\.(?:exe|cmd|bat|ps1|sh)$/i, '')
    .toLowerCase();

/** A word as a POSIX shell would need it typed. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
