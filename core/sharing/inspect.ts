import { readObjects } from '../git/objects';
import type { Repo } from '../git/repo';
import { EVENTS_FILE } from '../points/contents';
import { streamEvents } from '../points/events';
import { logPoints, type Point } from '../points/log';
import { isBranchName } from '../points/refs';

export interface SkippedBranch {
  name: string;
  reason: string;
}

export interface DamagedPoint {
  id: string;
  reason: string;
}

/** Checks the fetched branches (tips by name) down to the Points that were `accepted` before. */
export async function inspectFetched(repo: Repo, fetched: Map<string, string>, accepted: string[]) {
  const skipped: SkippedBranch[] = [];
  const arrived = new Map<string, Point>();
  const tips = await readObjects(repo, [...fetched.values()], 0);
  for (const [index, [name, tip]] of [...fetched].entries()) {
    if (!isBranchName(name)) skipped.push({ name, reason: 'a branch cannot have this name' });
    else if (tips[index]?.type !== 'commit') skipped.push({ name, reason: 'it is not a Point' });
    else if (!accepted.includes(tip)) {
      const points = await logPoints(repo, { from: [tip], not: accepted });
      if (await startsElsewhere(repo, points)) skipped.push({ name, reason: 'it holds commits that are not Points' });
      else for (const point of points) arrived.set(point.id, point);
    }
  }
  const points = [...arrived.values()];
  const damaged: DamagedPoint[] = points.flatMap(({ id, manifest, title }) =>
    manifest ? [] : [{ id, reason: title }],
  );
  const readable = points.filter(({ manifest }) => manifest).map(({ id }) => id);
  for await (const { id, damage } of streamEvents(repo, readable)) if (damage) damaged.push({ id, reason: damage });
  return { skipped, damaged };
}

/** Other history, such as a project's, has a first commit with neither of a Point's files. A damaged Point has no such root. */
async function startsElsewhere(repo: Repo, points: Point[]): Promise<boolean> {
  const roots = points.filter(({ parents, manifest }) => parents.length === 0 && !manifest);
  return (
    await readObjects(
      repo,
      roots.map(({ id }) => `${id}:${EVENTS_FILE}`),
      0,
    )
  ).includes(undefined);
}
