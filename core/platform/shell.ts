import { inPosixOutput, inPosixWords } from './windows-shells';

/** One simple command of a command line. */
export interface ShellStep {
  /** Without their quotes, and without redirections. A command of PowerShell or cmd has its POSIX twin's name. */
  words: string[];
  /** The words as they were typed. */
  typed: string[];
  /** The files that its output is sent to. */
  outputs: string[];
  /** What joins it to the next step. A line break counts as `;`. */
  then: '&&' | '||' | '|' | ';' | '&' | '';
}

const MAX_LENGTH = 20_000;
const OPERATOR = /&&|\|\||\|&?|[\d*]?[<>]&[\d-]|[&*]>>?|\d?>>?|<{1,3}|[;&\n()`]/;
const WORD = /(?:"[^"\\]*(?:\\[^][^"\\]*)*"|'[^']*'|\\[^]|[^\s;&|()`<>"'\\]+)+/;
/** The backslash at the end of a folder on Windows escapes nothing. */
const WINDOWS_FOLDER =
  /(?:"(?:[A-Za-z]:|\.\.?)(?:\\[^"\\\n]+)*\\"|(?:[A-Za-z]:|\.\.?)(?:\\[^\s;&|()`<>"'\\]+)*\\)(?![^\s;&|)])/;
const TOKEN = new RegExp(`#.*|${OPERATOR.source}|${WINDOWS_FOLDER.source}|${WORD.source}|\\S`, 'g');
const JOINS: Record<string, ShellStep['then']> = { '&&': '&&', '||': '||', '|': '|', '|&': '|', ';': ';', '&': '&' };
const KEYWORD = /^(?:if|then|else|for|while|until|do|case|function|[{}!])$/;

/**
 * A line's operators and words as they were typed, less copies of a stream such as `2>&1`. The libraries for this take
 * backslashes out of Windows' paths, and do not tell a line break from a space.
 */
export const shellTokens = (line: string): string[] =>
  (line.replace(/(?:\\| `)\r?\n/g, ' ').match(TOKEN) ?? []).filter((token) => !/^[\d*]?[<>]&/.test(token));

export const unquote = (word: string): string =>
  word.replace(
    /"([^"\\]*(?:\\[^][^"\\]*)*)"|'([^']*)'|^"([^"]*\\)"$/g,
    (_, double?: string, single?: string, folder?: string) => double ?? single ?? folder ?? '',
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
    if (/^[\d&*]?[<>]/.test(token)) {
      redirection = token;
      continue;
    }
    if (redirection.includes('>')) step.outputs.push(inPosixOutput(unquote(token)));
    if (redirection === '') {
      step.words.push(unquote(token));
      step.typed.push(token);
    }
    redirection = '';
  }
  return steps.map((each) => ({ ...each, words: inPosixWords(each.words, each.typed) }));
}

/** The line that a step hands to another shell, as in `bash -c LINE`, `pwsh -Command LINE` or `cmd /c LINE`. */
export function innerLine([program, ...rest]: string[]): string | undefined {
  const shell = programName(program);
  if (/^(?:ba|z|da)?sh$/.test(shell)) return /^-[le]*c$/.test(rest[0] ?? '') ? rest[1] : undefined;
  if (!/^(?:cmd|pwsh|powershell)$/.test(shell)) return undefined;
  // Git Bash needs `//c`, as it takes `/c` for a drive.
  const at = rest.findIndex((word) => /^(?:\/\/?c|-c|-command)$/i.test(word));
  const [options, line] = [rest.slice(0, at), rest.slice(at + 1)];
  if (at < 0 || options.some((word) => /^-(?:f|file|w[do]\w*)$|\.ps1$/i.test(word))) return undefined;
  return line.length === 1 ? line[0] : line.map((word) => (/\s/.test(word) ? `"${word}"` : word)).join(' ');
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
