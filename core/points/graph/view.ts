import { ancestry, layOut, simplify, type GraphRow } from './layout';
import type { BranchLabel, GraphHistory, GraphPoint } from './model';

export interface GraphFilter {
  branch?: string;
  agent?: string;
  kind?: string;
  hideLoose?: boolean;
}

export interface Folding {
  /** Runs to show in full, by key. */
  open: ReadonlySet<string>;
  /** Points that join no run, so that their arrival takes no other row away. */
  apart: ReadonlySet<string>;
}

export interface ShownPoint extends GraphPoint {
  /** No branch has it. */
  loose: boolean;
}

/** Turns of one Session that follow each other with no fork, join or label between them. */
export interface Run {
  /** The id of its oldest turn, which stays the same as the run grows. */
  key: string;
  /** Newest first. */
  ids: string[];
  folded: boolean;
}

export interface ViewRow {
  point: ShownPoint;
  lanes: GraphRow;
  labels: BranchLabel[];
  /** Set on a run's newest turn, whose row stands for the others when folded. */
  run?: Run;
}

export interface GraphView {
  rows: ViewRow[];
  /** The row of each Point that passes the filter. A folded turn has its run's. */
  positions: Map<string, number>;
}

const SHORTEST_RUN = 3;

/** The rows to draw. Without `folding`, every turn has its own. */
export function arrange(history: GraphHistory, filter: GraphFilter = {}, folding?: Folding): GraphView {
  const { branches } = history;
  const accepted = ancestry(
    history.points,
    branches.map(({ tip }) => tip),
  );
  const all = history.points.map((point) => ({ ...point, loose: !accepted.has(point.id) }));
  const chosen = branches.find(({ name }) => name === filter.branch);
  const onBranch = chosen && ancestry(all, [chosen.tip]);
  const filtered = without(
    all,
    ({ id, agent, kind, branch, loose }) =>
      (loose && filter.hideLoose === true) ||
      (onBranch !== undefined && !onBranch.has(id) && !(loose && branch === filter.branch)) ||
      (filter.agent !== undefined && agent !== filter.agent) ||
      (filter.kind !== undefined && kind !== filter.kind),
  );

  const labels = new Map<string, BranchLabel[]>();
  for (const label of branches) labels.set(label.tip, [...(labels.get(label.tip) ?? []), label]);
  const runs = folding ? findRuns(filtered, labels, folding) : new Map<string, Run>();
  const folded = new Set([...runs.values()].flatMap((run) => (run.folded ? run.ids.slice(1) : [])));
  const points = without(filtered, ({ id }) => folded.has(id));

  const positions = new Map(points.map(({ id }, position) => [id, position]));
  const trunk = firstShown(all, (chosen ?? branches[0])?.tip, positions);
  const rows = layOut(points, trunk).flatMap((lanes, position) => {
    const point = points[position];
    if (!point) return [];
    const run = runs.get(point.id);
    if (run?.folded) for (const id of run.ids) positions.set(id, position);
    return { point, lanes, run, labels: labels.get(point.id) ?? [] };
  });
  return { rows, positions };
}

const without = (points: ShownPoint[], hidden: (point: ShownPoint) => boolean): ShownPoint[] =>
  points.some(hidden) ? simplify(points, (point) => !hidden(point)) : points;

/** Where a tip's line of first parents starts once some of it is hidden. */
function firstShown(points: GraphPoint[], tip: string | undefined, shown: Map<string, number>): string | undefined {
  let wanted = tip;
  for (const { id, parents } of points) {
    if (id !== wanted) continue;
    if (shown.has(id)) break;
    wanted = parents[0];
  }
  return wanted;
}

/** By the id of each run's newest turn. */
function findRuns(points: ShownPoint[], labels: Map<string, unknown>, { open, apart }: Folding): Map<string, Run> {
  const runs: string[][] = [];
  /** By parent: the run of its only child. Null once it has a child that it cannot fold into. */
  const above = new Map<string, { ids: string[]; session?: string } | null>();
  for (const { id, kind, session, parents, undone } of points) {
    const foldable = kind === 'turn' && !undone && parents.length < 2 && !apart.has(id);
    const child = foldable && !labels.has(id) ? above.get(id) : undefined;
    const ids = child && child.session === session ? child.ids : [];
    if (foldable && ids.push(id) === SHORTEST_RUN) runs.push(ids);
    for (const parent of parents) above.set(parent, foldable && !above.has(parent) ? { ids, session } : null);
  }
  return new Map(
    runs.map((ids) => {
      const key = ids.at(-1) ?? '';
      return [ids[0] ?? '', { key, ids, folded: !open.has(key) }];
    }),
  );
}
