import { objectSizes } from '../git/objects';
import type { Repo } from '../git/repo';
import { shortId } from '../platform/text';
import { checkBranchFits } from '../points/branches';
import type { Forgotten } from '../points/forgotten';
import { branchOf, staysDeleted, type Binding } from './binding';
import { indexPoints } from './relatives';
import type { Standing } from './standing';

/** Where a Session's next Point goes. */
export interface Destination {
  /** Null when it is detached, or its branch was deleted. */
  branch: string | null;
  resumedFrom: string[];
  warnings: string[];
}

export async function findDestination(
  repo: Repo,
  binding: Binding,
  previous: Standing,
  forgotten: Forgotten,
): Promise<Destination> {
  const resumedFrom = await stillThere(repo, binding.points, forgotten);
  const warnings = binding.points
    .filter((id) => !resumedFrom.includes(id))
    .map((id) => `The resumed Point ${shortId(id)} is gone, so it is not a parent.`);
  const branch = branchOf(binding, previous);
  if (branch === null) return { branch, resumedFrom, warnings };
  if (await staysDeleted(repo, binding, branch)) {
    warnings.push(`The Session's branch ${branch} was deleted, so no branch moves. Name one with \`stash --branch\`.`);
    return { branch: null, resumedFrom, warnings };
  }
  if (binding.branch !== undefined && branch !== previous.manifest?.branch) await checkBranchFits(repo, branch);
  return { branch, resumedFrom, warnings };
}

async function stillThere(repo: Repo, points: string[], forgotten: Forgotten): Promise<string[]> {
  if (points.length === 0) return points;
  // Git holds a Point that `forget` replaced until it next prunes, and a child would bring it back.
  const mayBeReplaced = forgotten.sessions.length + forgotten.events.length > 0;
  const there = mayBeReplaced
    ? new Set((await indexPoints(repo)).map(({ id }) => id))
    : await objectSizes(repo, points);
  return points.filter((id) => there.has(id));
}
