import { redact } from '../../redaction/redact';
import { tidy } from '../input';

const asCode = (line: string): string => (line.includes('`') || line === '' ? line : `\`${line}\``);

const asProse = (line: string): string =>
  line
    .replace(/^[\s>]+/, '')
    .replace(/^#{1,6} +(.+)/, (_all, title: string) => `**${title.replaceAll('**', '')}**`)
    .replace(/^(?:•\s*|[*+] +)/, '- ')
    .replace(/^\|(.*)\|$/, (_all, cells: string) => `- ${cells.trim()}`)
    .replace(/(?<![\w\]])\[([^[\]]+)\]\(([^()\s]+)\)/g, '$1 ($2)');

/**
 * The same words without headings, fences, tables and indentation, which a field of a Savepoint could only hold as
 * character references. Redacts first, since a cut or a changed line could leave half a secret that no rule knows.
 */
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
  return `${kept} […]`;
}

export const excerpt = (markdown: string, limit: number): string => shorten(plainText(markdown), limit);
