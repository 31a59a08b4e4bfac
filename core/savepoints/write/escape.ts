/**
 * Users' text as it stands in a Savepoint. Whatever could pass for structure, to Markdown or to a tool that searches
 * the file for a label, becomes a character reference: it renders as the original and reads back exactly.
 */

const NAMES: Record<string, string> = { '&': '&amp;', '<': '&lt;' };
export const reference = (character: string): string => NAMES[character] ?? `&#${character.charCodeAt(0)};`;
const references = (text: string): string => text.replace(/[^]/g, reference);

const INLINE_HAZARDS = [
  /&(?=#?\w+;)/g,
  /</g,
  // Terminal escapes, what other tools take for the end of a line, and what reorders the text around it.
  /(?!\t)[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]/gu,
  /`{3,}|~{3,}/g,
  /(?<=\])[(:]/g,
  /(?<=SAVEPOINT)_(?=V1)/g,
  /(?<=_(?:READY|RECORDED|CHECKED|PATH|MODE)|BLOCKERS):/g,
  /(?<=(?:^|- )(?:Goal|Current state|Next action|Blocker)|Files to inspect first):/g,
  /(?<=`details)\//g,
];
const INLINE_HAZARD = new RegExp(INLINE_HAZARDS.map((hazard) => hazard.source).join('|'), 'gu');

/** What opens a Markdown block at the start of a line, and indentation, which a reader would trim. */
const BLOCK_OPENER = /^(?:[\s#>=|:]|[-+*_](?=[-*_\s:|]*$|\s))|(?<=^\d+)[.)](?=\s|$)/;
const BULLET = /^(?:[-*]|\d{1,3}\.) (?=(?:\*\*)?[\p{L}\p{So}`"“(]|\*\*\d|\d+ )/u;

const escapeInline = (text: string): string => text.replace(INLINE_HAZARD, references);

/** For a value that must stay on one line, such as an item of a list. */
export const escapeLine = (text: string): string => escapeInline(text).replace(BLOCK_OPENER, reference);

/** For a value that follows its label and goes on over indented lines. A plain list in it stays a list. */
export function escapeText(text: string): string {
  // A list cannot start on its label's line.
  const lines = (BULLET.test(text) ? `\n${text}` : text).split('\n').map((line, index) => {
    if (line === '') return '';
    if (index === 0) return escapeLine(line);
    return `  ${BULLET.test(line) ? escapeInline(line) : escapeLine(line)}`;
  });
  return lines.join('\n');
}

/** A path or a command, in backticks that it cannot close. */
export function escapeCode(text: string): string {
  const inner = escapeInline(text).replace(/`|^\s|\s$|(?<=^details)\//g, reference);
  return `\`${inner}\``;
}

export function unescapeText(text: string): string {
  return text.replace(/&(?:amp|lt|#(\d{1,5}));/g, (match, code?: string) => {
    if (code !== undefined) return String.fromCharCode(Number(code));
    return match === '&lt;' ? '<' : '&';
  });
}
