import { isVerbatim, type SavepointDocument } from '../format/document';
import { SUMMARY } from '../format/fields';
import { MARKER_KEYS } from '../format/marker';

/**
 * Users' text stands in a Savepoint as it was typed, since agents read the file raw and indented lines are not
 * structure. What a tool that searches the file could still take for a heading, a field or a marker gets a backslash,
 * as in Markdown. It gets one more than it had, so that it reads back exactly.
 */

const LABELS = SUMMARY.fields.map(({ label }) => label).join('|');

/** What stands before and after each place for a backslash. */
const LOOKALIKES = [
  ['SAVEPOINT', '_V1'],
  [`${MARKER_KEYS.join('|')}|(?:^|- )(?:${LABELS})`, ':'],
  ['(?:^|`)details', '/(?!(?!.*\\.md).*`)'],
];
const LOOKALIKE = new RegExp(LOOKALIKES.map(([before, after]) => `(?<=${before})\\\\*(?=${after})`).join('|'), 'g');

/** One `#` is left alone: it opens a comment in code, and no section has it. */
const HEADING = /(?<=^ {0,3})\\*(?=#{2,6} )/;

const guard = (backslashes: string): string => `\\${backslashes}`;
const unguard = (backslashes: string): string => backslashes.slice(1);

/** Terminal escapes, what other tools take for the end of a line, and what reorders the text around it. */
const UNPRINTABLE = /(?![\t\n])[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]/gu;

/** Only those are written as character references, and what would end a line or a code span. */
const needsReference = (character: string): boolean => /\s|`/.test(character) || character.search(UNPRINTABLE) === 0;
const reference = (character: string): string => `&#${character.charCodeAt(0)};`;
const REFERENCE = /(?<!\\)(\\*)&#(\d{1,5});/g;

function escape(text: string, also?: RegExp): string {
  // Backslashes before a reference come in pairs, and an odd one says that the reference itself was typed.
  const characters = new RegExp(
    `(?<!\\\\)(\\\\*)(?:&#(\\d{1,5});|(${UNPRINTABLE.source}|${also?.source ?? '[]'}))`,
    'gu',
  );
  return text
    .replace(characters, (match, backslashes: string, code?: string, character?: string) => {
      if (character !== undefined) return backslashes + backslashes + reference(character);
      return needsReference(String.fromCharCode(Number(code))) ? guard(backslashes + match) : match;
    })
    .replace(LOOKALIKE, guard);
}

function unescape(text: string): string {
  return mapProse(text, (line) => line.replace(HEADING, unguard))
    .replace(LOOKALIKE, unguard)
    .replace(REFERENCE, (match, backslashes: string, code: string) => {
      const character = String.fromCharCode(Number(code));
      if (!needsReference(character)) return match;
      const typed = backslashes.slice(0, backslashes.length / 2);
      return typed + (backslashes.length % 2 === 0 ? character : `&#${code};`);
    });
}

/** Changes the lines outside code fences. `open` is told of a fence that the text leaves open. */
export function mapProse(text: string, change: (line: string) => string, open?: (fence: string) => void): string {
  let fence: string | undefined;
  const lines = text.split('\n').map((line) => {
    const marks = /^ *(`{3,}|~{3,})[^`]*$/.exec(line)?.[1];
    if (fence === undefined) fence = marks;
    else if (line.trim() === marks && marks.startsWith(fence)) fence = undefined;
    return fence === undefined ? change(line) : line;
  });
  if (fence !== undefined) open?.(fence);
  return lines.join('\n');
}

/** For a value that must stay on one line. */
export const escapeLine = (text: string): string => escape(text, /\n/).replace(HEADING, guard);

/** For an item of a list, whose further lines are indented by its bullet's width. */
export const escapeItem = (text: string): string =>
  mapProse(escape(text), (line) => line.replace(HEADING, guard)).replace(/\n(?=.)/g, '\n  ');

/** For a value that follows its label and goes on over indented lines. */
export function escapeText(text: string): string {
  // A block cannot start on its label's line, and a reader takes away the indentation that all further lines share.
  const startsBelow = /^(?:\s|[-*+] |\d+[.)] |```|~~~|[>|])/.test(text) || (text.includes('\n') && !/\n\S/.test(text));
  return `${startsBelow ? '\n  ' : ''}${escapeItem(text)}`;
}

/** A path or a command, in backticks that it cannot close. */
export const escapeCode = (text: string): string => `\`${escape(text, /[`\n]|^\s|\s$/).replace(HEADING, guard)}\``;

/** In project validation `reason:` opens the reason, and punctuation after a status or a dash is only a separator. */
const SEPARATOR = /^\\*(?=[:;,–—-]|\.(?![./]))|(?<=\breason)\\*(?=:)/gi;

export const guardSeparators = (escaped: string): string => escaped.replace(SEPARATOR, guard);

/** A mention of `details/NAME.md` is a citation only if that file is there. Otherwise it stays text. */
export const citeDetails = (escaped: string, isThere: (path: string) => boolean): string =>
  escaped.replace(/`details\\\/([\w./-]+\.md)`/g, (text, name: string) =>
    isThere(`details/${name}`) ? `\`details/${name}\`` : text,
  );

/** How a file that does not say "as typed" holds `<` and all that Markdown could take for structure. */
const ANY_REFERENCE = /&(?:amp|lt|#(\d{1,5}));/g;

export const hasOlderEscapes = (document: SavepointDocument, text: string): boolean =>
  !isVerbatim(document) && text.search(ANY_REFERENCE) >= 0;

/** What was typed, given how it stands in this document. */
export function unescapeText(document: SavepointDocument, text: string): string {
  if (isVerbatim(document)) return unescape(text);
  return text.replace(ANY_REFERENCE, (match, code?: string) => {
    if (code !== undefined) return String.fromCharCode(Number(code));
    return match === '&lt;' ? '<' : '&';
  });
}

/** The same for a command, a summary or a reason. */
export const unescapeCheck = (document: SavepointDocument, text: string): string =>
  unescapeText(document, isVerbatim(document) ? text.replace(SEPARATOR, unguard) : text);
