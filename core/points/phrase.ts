import { escapePattern } from '../platform/text';

// What "holds this text" means, for a search of the stored events and for the marks on what the reader has rendered.

/** Markdown starts and ends only between these: words, runs of spaces, and single other characters. */
export const piecesOf = (phrase: string): string[] => phrase.match(/[\p{Lu}\p{Ll}\p{N}]+|\s+|[^]/gu) ?? [];

const SIGNS = ['*', '_', '`', '~', '['];
const LINK_END = String.raw`\]\([^\s()]{0,500}\)`;

/** Never what the next piece starts with, so that there is one way to match and nothing to backtrack over. */
function markupBefore(next: string): string {
  const signs = `[${SIGNS.filter((sign) => sign !== next).join('')}]`;
  return `(?:${signs}${next === ']' ? '' : `|${LINK_END}`}){0,8}`;
}

/** Matches a phrase in any case, across line breaks, and with Markdown's emphasis, code or links between its words. */
export function phrasePattern(phrase: string): RegExp {
  const parts = piecesOf(phrase).map((piece, at) => {
    const isSpace = piece.trim() === '';
    // A run at the start would be scanned again from each of its characters.
    if (at === 0) return isSpace ? '\\s' : escapePattern(piece);
    return markupBefore(piece) + (isSpace ? '\\s+' : escapePattern(piece));
  });
  return new RegExp(parts.join(''), 'giu');
}
