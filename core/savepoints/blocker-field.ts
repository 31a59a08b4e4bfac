import { redact } from '../redaction/redact';
import { isVerbatim, markerValue, type Field, type SavepointDocument } from './format/document';
import { asksNothing, BLOCKER } from './format/fields';
import { splitBlockers } from './format/marker';
import { tidy } from './input';
import { unescapeText } from './write/escape';

// Cairn and the author share the field `Blocker`. `saved` is the file as Cairn wrote it, if a Point here has it.

export const markerCodes = (document: SavepointDocument): string[] =>
  splitBlockers(markerValue(document, 'BLOCKERS') ?? '');

/** Each line of Cairn's ends with its code in the marker. */
const CODE = / \(([a-z-]+)\)$/;
const codeOf = (line: string): string => CODE.exec(line)?.[1] ?? '';

/** Cairn's lines, with their bullets and without their indentation. */
function ownLines(document: SavepointDocument, saved: SavepointDocument | undefined): string[] {
  const source = saved ?? document;
  const codes = markerCodes(source);
  const listed = source.blockers
    .flatMap(({ lines }) => lines.map(({ text }) => text.trim()))
    .filter((line) => line.startsWith('- '));
  if (isVerbatim(source)) return listed.filter((line) => codes.includes(codeOf(line)));
  // An older file has a sentence for each code, and one of savepoint.py has the codes.
  return saved || listed.length === codes.length ? [codes.join(', '), ...listed] : [codes.join(', ')];
}

/** What Cairn wrote about each code of the marker, where it wrote anything. */
export function blockerSentences(document: SavepointDocument, saved?: SavepointDocument): Map<string, string> {
  const codes = markerCodes(saved ?? document);
  const lines = ownLines(document, saved).filter((line) => line.startsWith('- '));
  const sentences = new Map<string, string>();
  for (const [index, line] of lines.entries()) {
    const code = isVerbatim(saved ?? document) ? codeOf(line) : lines.length === codes.length && codes[index];
    if (code && !sentences.has(code)) sentences.set(code, unescapeText(document, line.slice(2).replace(CODE, '')));
  }
  return sentences;
}

/** What a person typed, as the value of one field: a blocker from elsewhere in the file becomes an item of it. */
export function typedBlockerValue(document: SavepointDocument, saved: SavepointDocument | undefined): string {
  const own = new Set(ownLines(document, saved));
  const codes = markerCodes(saved ?? document);
  const valueOf = ({ labelRange, range }: Field, index: number): string => {
    const [opening = '', ...rest] = document.text.slice(labelRange.end + 1, range.end).split(/\r\n?|\n/);
    const first = own.has(opening.trim()) || asksNothing(opening.trim()) ? '' : opening.trim();
    const below = rest
      .filter((line) => line.trim() === '' || !own.has(line.trim()))
      // A line of Cairn's that was edited is the author's from now on.
      .map((line) => (codes.includes(codeOf(line)) ? line.replace(CODE, '') : line));
    const lines =
      index > 0 && first ? ['', `  - ${first}`, ...below.map((line) => line && `  ${line}`)] : [first, ...below];
    const value = lines.join('\n').trimEnd();
    return asksNothing(value.trim()) ? '' : value;
  };
  return [...document.blockers]
    .sort((a, b) => Number(b.label === BLOCKER) - Number(a.label === BLOCKER))
    .map(valueOf)
    .join('');
}

/** Such a value as plain text, with no bullet before a single item. */
export function blockerText(document: SavepointDocument, value: string): string {
  const text = tidy(value.startsWith('\n') ? value : `  ${value}`);
  return redact(unescapeText(document, text.includes('\n') ? text : text.replace(/^[-*+] /, ''))).text;
}

export const typedBlocker = (document: SavepointDocument, saved?: SavepointDocument): string =>
  blockerText(document, typedBlockerValue(document, saved));
