import type { Repo } from '../git/repo';
import { logPoints, sessionKey, type Point } from './log';
import { sumUsage, type Usage } from './usage';

/** What these Points add up to, by the key of their Session. */
export function usageBySession(points: Point[]): Map<string, Usage[]> {
  const totals = new Map<string, Usage[]>();
  for (const point of points) {
    const [key, usage] = [sessionKey(point), point.manifest?.usage];
    if (key !== undefined && usage) totals.set(key, sumUsage([totals.get(key), usage]));
  }
  return totals;
}

/** The total of each of these Points' Sessions, from its start to the newest of them. */
export async function readSessionUsage(repo: Repo, points: Point[]): Promise<Map<string, Usage[]>> {
  const own = points.filter((point) => sessionKey(point) !== undefined);
  if (own.length === 0) return new Map();
  const sessions = [...new Set(own.flatMap((point) => sessionKey(point) ?? []))];
  return usageBySession(await logPoints(repo, { from: own.map(({ id }) => id), only: { sessions } }));
}

/** The total of a Point's Session, up to and with that Point. */
export const usageUpTo = async (repo: Repo, point: Point): Promise<Usage[]> =>
  sumUsage([...(await readSessionUsage(repo, [point])).values()]);
