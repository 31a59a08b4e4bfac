import type { SavepointDocument } from '../format/document';
import { codeSpans, listedPaths, type Mention } from '../format/mentions';
import { unescapeText } from '../write/escape';

/** A path as it is written in the text, turned into the form in which Git gives it. */
export const namedPath = (written: string): string => unescapeText(written).replace(/^\.\//, '');

/**
 * Everything in a field that may be a path, with the places that speak of a file most directly first:
 * the files to inspect, then the lists of paths, then code quoted in a sentence.
 */
export function fileMentions(document: SavepointDocument): Mention[] {
  const lines = [...document.numberedFields, ...document.fields].flatMap((field) => field.lines);
  const quoted = lines.flatMap(codeSpans).map(({ text, start, end }) => ({ path: text, range: { start, end } }));
  const byPlace = new Map<number, Mention>();
  for (const { path, range } of [...document.filesToInspect, ...listedPaths(lines), ...quoted]) {
    if (!byPlace.has(range.start)) byPlace.set(range.start, { path: namedPath(path), range });
  }
  return [...byPlace.values()];
}
