import { isNone } from './fields';
import { type Line, type Range, restOfLine } from './lines';

export interface CodeSpan extends Line {
  /** With the backticks. */
  outer: Range;
}

/** A place where the text names a file. */
export interface Mention {
  path: string;
  range: Range;
}

/** Markdown's inline code: a run of backticks, up to the next run of the same length. */
export function codeSpans(line: Line): CodeSpan[] {
  const runs = [...line.text.matchAll(/`+/g)].map((run) => ({ at: run.index, length: run[0].length, closer: -1 }));
  const nextOfLength = new Map<number, number>();
  for (const run of runs.toReversed()) {
    run.closer = nextOfLength.get(run.length) ?? -1;
    nextOfLength.set(run.length, run.at);
  }
  const spans: CodeSpan[] = [];
  let free = 0;
  for (const { at, length, closer } of runs) {
    if (at < free || closer < 0) continue;
    free = closer + length;
    const inner = line.text.slice(at + length, closer);
    const padding = inner.startsWith(' ') && inner.endsWith(' ') && inner.trim() !== '' ? 1 : 0;
    spans.push({
      text: inner.slice(padding, inner.length - padding),
      start: line.start + at + length + padding,
      end: line.start + closer - padding,
      outer: { start: line.start + at, end: line.start + free },
    });
  }
  return spans;
}

const mention = ({ text, start, end }: Line): Mention => ({ path: text, range: { start, end } });

export function citedDetails(line: Line): Mention[] {
  if (!line.text.includes('details/')) return [];
  return codeSpans(line)
    .filter(({ text }) => text.startsWith('details/') && text.endsWith('.md'))
    .map(mention);
}

/** The paths that open each line of a value. What follows them describes them, and may quote other code. */
export function listedPaths(lines: readonly Line[]): Mention[] {
  return lines.flatMap((line) => {
    const item = restOfLine(line, /^\s*(?:[-*+]|\d+[.)])\s/.exec(line.text)?.[0].length ?? 0);
    return (item.text.startsWith('`') ? quotedPaths(item) : barePaths(item)).map(mention);
  });
}

function quotedPaths(item: Line): Line[] {
  const paths: Line[] = [];
  let from = item.start;
  for (const span of codeSpans(item)) {
    const gap = item.text.slice(from - item.start, span.outer.start - item.start).trim();
    if (!/^(?:\([^()]*\))?[,;]? ?(?:and)?$/.test(gap)) break;
    paths.push(span);
    from = span.outer.end;
  }
  return paths;
}

/** Without backticks, only a single word with a slash or an extension can be told from prose. */
function barePaths(item: Line): Line[] {
  const [list = ''] = item.text.split(/ [-–—] /, 1);
  return [...list.matchAll(/[^,;]+/g)].flatMap((part) => {
    const text = part[0].trim().replace(/\.$/, '');
    if (/[\s`<]/.test(text) || !/[/.]\w/.test(text) || isNone(text)) return [];
    const start = item.start + part.index + part[0].indexOf(text);
    return [{ text, start, end: start + text.length }];
  });
}
