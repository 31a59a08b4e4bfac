// Pure, and free of Node's modules: the webview and `cairn log --graph` both draw from it.

export interface GraphNode {
  id: string;
  parents: string[];
  /** Passed on to the lines that leave it. */
  loose?: boolean;
}

export interface Line {
  lane: number;
  /** Counts up, so that a palette of any size can be used. The trunk's is 0. */
  colour: number;
  loose?: boolean;
}

/** One node's row. Lanes never shift, so a row can be drawn without looking at any other. */
export interface GraphRow extends Line {
  /** Lines from above that end at the node. */
  incoming: Line[];
  /** Lines from the node down towards its parents, in their order. One may join a line that passes. */
  outgoing: Line[];
  /** Lines that cross the row from top to bottom. */
  passing: Line[];
}

/** Past this lane, a line joins another to the same parent at once, so that many forks of one Point stay narrow. */
const ROOMY_LANES = 5;

/**
 * Lays out nodes that come children first, in one pass: adding older nodes never changes the rows before them.
 * `trunk` and its first parents keep the first lane.
 */
export function layOut(nodes: GraphNode[], trunk?: string): GraphRow[] {
  const lanes: ({ target: string; line: Line } | undefined)[] = [];
  const firstFree = trunk === undefined ? 0 : 1;
  let [nextOnTrunk, nextColour] = [trunk, firstFree];
  const freeLane = () => {
    let lane = firstFree;
    while (lanes[lane]) lane++;
    return lane;
  };
  const linesTo = (test: (target: string) => boolean) =>
    lanes.flatMap((open) => (open && test(open.target) ? open.line : []));

  return nodes.map(({ id, parents, loose }) => {
    const [incoming, passing] = [linesTo((target) => target === id), linesTo((target) => target !== id)];
    const onTrunk = id === nextOnTrunk;
    const continued = incoming.find((line) => !line.loose) ?? incoming[0];
    const own = onTrunk ? { lane: 0, colour: 0 } : (continued ?? { lane: freeLane(), colour: nextColour++ });
    if (onTrunk) nextOnTrunk = parents[0];
    for (const { lane } of incoming) lanes[lane] = undefined;

    const outgoing = [...new Set(parents)].map((parent, position) => {
      const shared = linesTo((target) => target === parent).find((line) => loose || !line.loose);
      if (shared && (position > 0 || own.lane >= ROOMY_LANES)) return shared;
      const line = { ...(position === 0 ? own : { lane: freeLane(), colour: nextColour++ }), loose };
      lanes[line.lane] = { target: parent, line };
      return line;
    });
    while (lanes.length > 0 && !lanes.at(-1)) lanes.pop();
    return { ...own, incoming, outgoing, passing };
  });
}

/** How many lanes a row needs. */
export const widthOf = ({ lane, incoming, outgoing, passing }: GraphRow): number =>
  1 + [...incoming, ...outgoing, ...passing].reduce((widest, line) => Math.max(widest, line.lane), lane);

/** Leaves nodes out and keeps the lineage: each remaining node's parents become its nearest remaining ancestors. */
export function simplify<Node extends GraphNode>(nodes: Node[], keep: (node: Node) => boolean): Node[] {
  const standIns = new Map<string, string[]>();
  const kept: Node[] = [];
  for (const node of nodes.toReversed()) {
    const parents = [...new Set(node.parents.flatMap((parent) => standIns.get(parent) ?? parent))];
    if (keep(node)) kept.push({ ...node, parents });
    else standIns.set(node.id, parents);
  }
  return kept.reverse();
}

/** These tips and their ancestors. `points` has no parent before its child. */
export function ancestry(points: GraphNode[], tips: string[]): Set<string> {
  const reached = new Set(tips);
  for (const { id, parents } of points) if (reached.has(id)) for (const parent of parents) reached.add(parent);
  return reached;
}
