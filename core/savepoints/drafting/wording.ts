import { withoutBold } from '../../briefing/passages';
import { redact } from '../../redaction/redact';
import { tidy } from '../input';
import { mapProse } from '../write/escape';

const asCode = (line: string): string => (line.includes('`') || line === '' ? line : `\`${line}\``);

const asTitle = (line: string): string =>
  line.replace(/^#{1,6} +(.+)/, (_all, title: string) => `**${withoutBold(title)}**`);

const asProse = (line: string): string =>
  asTitle(line.replace(/^[\s>]+/, ''))
    .replace(/^(?:•\s*|[*+] +)/, '- ')
    .replace(/^\|(.*)\|$/, (_all, cells: string) => `- ${cells.trim()}`);

/** The same words without headings, fences, tables and indentation, to look for a sentence in. */
export function plainText(markdown: string): string {
  const lines: string[] = [];
  let fence: string | undefined;
  for (const line of tidy(redact(markdown).text)
    .split('\n')
    .map((each) => each.trim())) {
    const marks = /^(`{3,}|~{3,})[^`]*$/.exec(line)?.[1];
    if (fence === undefined && marks) fence = marks;
    else if (fence !== undefined && line === marks && marks.startsWith(fence)) fence = undefined;
    else if (fence !== undefined) lines.push(asCode(line));
    else if (!/^[-*_=|: ]{3,}$/.test(line)) lines.push(asProse(line));
  }
  return tidy(lines.join('\n').replace(/\n{3,}/g, '\n\n'));
}

/** Cuts at the end of a line, else of a word, and says so. */
export function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const start = text.slice(0, limit);
  const end = [/\n[^\n]*$/, /\s\S*$/, /[\ud800-\udbff]?$/].map((gap) => start.search(gap)).find((at) => at > limit / 2);
  // A title is no use without what stood under it.
  const kept = start
    .slice(0, end)
    .trimEnd()
    .replace(/\n+\*\*[^*\n]+\*\*$/, '');
  // On a fence's line, or in a fence that is left open, the mark would be code.
  let gap = /(?:```|~~~)$/.test(kept) ? '\n' : ' ';
  mapProse(kept, String, (fence) => (gap = `\n${fence}\n`));
  return `${kept}${gap}[…]`;
}

/**
 * A quotation as it was typed, but for its headings, which would vie with the Savepoint's own. Redacts first, since a
 * cut could leave half a secret that no rule knows.
 */
export const excerpt = (markdown: string, limit: number): string =>
  shorten(
    mapProse(tidy(redact(markdown).text), (line) => (line.startsWith('##') ? asTitle(line) : line)),
    limit,
  );
