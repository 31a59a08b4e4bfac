import type { Repo } from '../git/repo';
import { FORGOTTEN } from './forgotten';
import { readPoints, streamPoints, type Point } from './log';

/** The turns that a Point with these parents accepts, oldest first: those since the last Point of another kind. */
export async function acceptedTurns(repo: Repo, parents: string[]): Promise<Point[]> {
  const direct = parents.length > 0 ? await readPoints(repo, parents) : [];
  const wanted = new Set(direct.flatMap(({ id, kind }) => (kind === 'turn' ? id : [])));
  if (wanted.size === 0) return [];
  const turns: Point[] = [];
  const query = { from: [...wanted], not: parents.filter((id) => !wanted.has(id)) };
  for await (const point of streamPoints(repo, query)) {
    if (wanted.delete(point.id) && point.kind === 'turn') {
      turns.push(point);
      for (const parent of point.parents) wanted.add(parent);
    }
    if (wanted.size === 0) break;
  }
  return turns.reverse();
}

/** The title of the first of these turns that is the Session's own, and was not forgotten. */
export const titleFromTurns = (turns: Point[], session: string | undefined): string | undefined =>
  turns.find(({ title, manifest }) => manifest?.source?.session === session && title !== FORGOTTEN)?.title;
