import type { GraphNode } from './layout';

/** These tips and their ancestors. `points` has no parent before its child. */
export function ancestry(points: GraphNode[], tips: string[]): Set<string> {
  const reached = new Set(tips);
  for (const { id, parents } of points) if (reached.has(id)) for (const parent of parents) reached.add(parent);
  return reached;
}
