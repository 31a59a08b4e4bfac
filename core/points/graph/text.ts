import { layOut, widthOf, type GraphRow, type Line } from './layout';
import type { GraphPoint } from './model';

const [UP, DOWN, LEFT, RIGHT] = [1, 2, 4, 8];
/** By the sides of a cell that a line touches. */
const GLYPHS = ' │││─╯╮┤─╰╭├─┴┬┼';

/** A row as text: the node's own line, then one more if lines leave it sideways. */
export function drawRow(row: GraphRow, mark: string): [node: string, below?: string] {
  const { lane, incoming, outgoing, passing } = row;
  const draw = (ends: Line[], side: number, own?: string) => {
    const cells = Array<number>(2 * widthOf(row) - 1).fill(0);
    const touch = (cell: number, sides: number) => (cells[cell] = (cells[cell] ?? 0) | sides);
    for (const end of ends) {
      const [from, to] = [2 * Math.min(lane, end.lane), 2 * Math.max(lane, end.lane)];
      for (let cell = from; cell <= to; cell++) touch(cell, (cell > from ? LEFT : 0) | (cell < to ? RIGHT : 0));
      touch(2 * end.lane, side);
    }
    for (const line of passing) {
      // A line that is only crossed stays whole, so that a crossing never looks like a join.
      if (ends.some((end) => end.lane === line.lane)) touch(2 * line.lane, UP | DOWN);
      else cells[2 * line.lane] = UP | DOWN;
    }
    touch(2 * lane, UP);
    return cells.map((sides, cell) => (cell === 2 * lane && own ? own : GLYPHS.charAt(sides))).join('');
  };
  const node = draw(incoming, UP, mark);
  if (outgoing.some((line) => line.lane !== lane)) return [node, draw(outgoing, DOWN)];
  // A gap below a root keeps the next node in its lane from looking like its parent.
  return outgoing.length === 0 ? [node, draw([], DOWN, ' ')] : [node];
}

const MARKS: Partial<Record<GraphPoint['kind'], string>> = { turn: '•', savepoint: '◆', commit: '■', damaged: '!' };

/** Titles line up as far as this many lanes. A wider row pushes its own along. */
const ALIGNED_LANES = 8;

/** Puts the lineage to the left of `labels`, one for each Point. */
export function drawGraph(
  points: Pick<GraphPoint, 'id' | 'parents' | 'kind'>[],
  labels: string[],
  trunk?: string,
): string[] {
  const rows = layOut(points, points.some(({ id }) => id === trunk) ? trunk : undefined);
  const width = 2 * rows.reduce((most, row) => Math.max(most, Math.min(widthOf(row), ALIGNED_LANES)), 1) - 1;
  const lines = rows.flatMap((row, index) => {
    const [node, below] = drawRow(row, MARKS[points[index]?.kind ?? 'stash'] ?? '○');
    return [`${node.padEnd(width)} ${labels[index] ?? ''}`, below?.trimEnd() ?? []].flat();
  });
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}
