/** Offsets into the text, in UTF-16 code units; `end` is exclusive. */
export interface Range {
  start: number;
  end: number;
}

/** A line without its byte order mark, trailing spaces and line ending. */
export interface Line extends Range {
  text: string;
}

export function splitLines(text: string): Line[] {
  const lines: Line[] = [];
  let start = text.startsWith('\uFEFF') ? 1 : 0;
  const cutAt = (end: number): void => {
    const content = text.slice(start, end).trimEnd();
    lines.push({ text: content, start, end: start + content.length });
  };
  for (const ending of text.matchAll(/\r\n?|\n/g)) {
    cutAt(ending.index);
    start = ending.index + ending[0].length;
  }
  cutAt(text.length);
  return lines;
}

/** The line from a column on, without leading spaces. */
export function restOfLine(line: Line, column: number): Line {
  const text = line.text.slice(column).trimStart();
  return { text, start: line.end - text.length, end: line.end };
}

/** The index of the line that holds an offset. */
export function lineIndexAt(lines: readonly Line[], offset: number): number {
  let low = 0;
  let high = lines.length - 1;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((lines[middle]?.start ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Both count from 1, as people and compilers do. */
export function locate(lines: readonly Line[], offset: number): { line: number; column: number } {
  const index = lineIndexAt(lines, offset);
  return { line: index + 1, column: Math.max(0, offset - (lines[index]?.start ?? 0)) + 1 };
}

export const rangeOf = ({ start, end }: Range): Range => ({ start, end });

export const touches = (range: Range, offset: number): boolean => range.start <= offset && offset <= range.end;
