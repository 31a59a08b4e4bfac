import { lazyPattern, matchAt, NEWLINE, type Rule, type SecretSpan } from '../rule';
import { looksLike, sensitivityOf } from './labels';

// A column under a telling heading, in Markdown, CSV or the aligned output of a command.

const TAB = String.raw`\t|\\{1,8}t`;
const HEADING = String.raw`(?:[\w *\x60|│,;()-]|${TAB})`;
const heading = lazyPattern(
  String.raw`(?=[\w ]\w{3,11}[*\x60]{0,2}(?: {0,40}[|│]|[,;]\w|  |${TAB}|${NEWLINE}))(?=(${HEADING}{1,200})${NEWLINE})(?<=(?:^|\n|\\n|")(${HEADING}{0,200}?))`,
);
const nextRow = lazyPattern(String.raw`${NEWLINE}((?:[^\r\n\\"]|${TAB}){1,1000})`);
/** In order of preference, since a cell between bars may hold the others. */
const SEPARATORS = [/([|│])/, new RegExp(`(${TAB})`), /([,;])/, /( {2,})/];
const RULER = /^[\s|│+:=─┼├┤-]+$/;
const MAX_ROWS_WITHOUT_SECRET = 8;

function findInColumns(text: string, at: number): SecretSpan[] | undefined {
  const [, rest, start = ''] = matchAt(heading(), text, at) ?? [];
  const separator = rest && SEPARATORS.find((pattern) => pattern.test((start + rest).trim()));
  if (!separator) return undefined;
  // Separators are kept as cells of their own, so that lengths add up to offsets.
  const columns = (start + rest).trimStart().split(separator).map(nameOfColumn);
  if (!columns.some(Boolean)) return undefined;

  const spans: SecretSpan[] = [];
  for (let end = at + rest.length, idle = 0; idle < MAX_ROWS_WITHOUT_SECRET; idle++) {
    const [whole, line = ''] = matchAt(nextRow(), text, end) ?? [];
    if (!whole) break;
    end += whole.length;
    if (RULER.test(line)) continue;
    const cells = line.trimStart().split(separator);
    if (cells.length !== columns.length) break;
    let position = end - line.trimStart().length;
    for (const [index, cell] of cells.entries()) {
      const name = columns[index];
      const value = name && /^ *(?:\x60|\*\*)?(\S+?)(?:\x60|\*\*)? *$/.exec(cell)?.[1];
      if (value && looksLike(name, value, true)) {
        const start = position + cell.indexOf(value);
        spans.push({ start, end: start + value.length, kind: name.sensitivity });
        idle = 0;
      }
      position += cell.length;
    }
  }
  return spans;
}

function nameOfColumn(cell: string) {
  const name = cell.replace(/[*\x60]/g, '').trim();
  // A column of keys is mostly the left half of a table of settings.
  const sensitivity = name.length > 2 && name.length <= 32 && !/^key$/i.test(name) && sensitivityOf(name);
  return sensitivity ? { name, sensitivity } : undefined;
}

export const TABLE_RULE: Rule = {
  anchors: ['pass', 'secret', 'token', ' key', '_key', 'apikey'],
  find: findInColumns,
};
