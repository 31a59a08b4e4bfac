import type { Graph } from './state';

/** The rows from the first one selected to this one. */
export function rangeTo({ rows, positions, selection }: Graph, position: number): string[] {
  const from = positions.get(selection.ids[0] ?? '') ?? position;
  const ids = rows.slice(Math.min(from, position), Math.max(from, position) + 1).map(({ point }) => point.id);
  return from > position ? ids.reverse() : ids;
}

/** The row that a key leads to. With Ctrl or Cmd, the arrows follow the lineage, and Shift takes its other arm. */
function destination(graph: Graph, key: KeyboardEvent, at: number, page: number): number | undefined {
  const { rows, positions } = graph;
  const point = rows[at]?.point;
  if (point && (key.ctrlKey || key.metaKey)) {
    const arm = key.shiftKey ? -1 : 0;
    if (key.key === 'ArrowDown') return positions.get(point.parents.at(arm) ?? '') ?? at;
    if (key.key === 'ArrowUp') {
      const children = rows.filter((row) => row.point.parents.includes(point.id));
      return positions.get(children.sort((a, b) => a.lanes.lane - b.lanes.lane).at(arm)?.point.id ?? '') ?? at;
    }
  }
  const moves: Record<string, number> = {
    ArrowDown: at + 1,
    ArrowUp: at - 1,
    PageDown: at + page,
    PageUp: at - page,
    Home: 0,
    End: rows.length - 1,
  };
  const to = moves[key.key];
  return to === undefined ? undefined : Math.max(0, Math.min(to, rows.length - 1));
}

/** Does what a key means in the list. False if it means nothing there. */
export function pressKey(graph: Graph, key: KeyboardEvent, page: number, read: () => void): boolean {
  if (key.altKey) return false;
  const at = graph.positions.get(graph.selection.current?.id ?? '') ?? -1;
  const to = destination(graph, key, at, page);
  const next = graph.rows[to ?? -1];
  const run = graph.rows.find((row) => row.run?.ids.includes(graph.selection.current?.id ?? ''))?.run;
  if (to !== undefined && next) {
    const extending = key.shiftKey && !key.ctrlKey && !key.metaKey;
    graph.select({ id: next.point.id }, extending ? rangeTo(graph, to) : undefined);
  } else if (run && key.key === (run.folded ? 'ArrowRight' : 'ArrowLeft')) graph.toggleRun(run);
  else if (key.key === 'Enter' && at >= 0) read();
  else if (key.key === 'Escape' && graph.selection.current) graph.deselect();
  else return false;
  return true;
}
