import { applyRestore } from '../checkpoints/restore/apply';
import type { RestorePlan, RestoreResult } from '../checkpoints/restore/model';
import { planRequest } from '../checkpoints/restore/plan';
import type { Repo } from '../git/repo';
import { createBranch, freeRef } from '../points/branches';
import { requireFilesOfPoint } from '../points/files';
import { resolvePoint } from '../points/refs';
import { bindResume } from '../recording/binding';
import { chooseSession } from '../recording/choose';
import type { Resumed } from './resume';

export interface RewindPlan {
  point: string;
  /** The new Point branch. */
  branch: string;
  restore: RestorePlan;
}

export interface Rewound extends RestoreResult, Pick<Resumed, 'bound'>, Pick<RewindPlan, 'point' | 'branch'> {}

/** Plans going back to a Point, files and conversation together. Changes nothing. */
export async function planRewind(repo: Repo, name: string, branch: string): Promise<RewindPlan> {
  await freeRef(repo, branch);
  const point = await resolvePoint(repo, name);
  const { moment: source } = await requireFilesOfPoint(repo, point);
  const restore = await planRequest(repo, { source, description: `Before rewinding to ${source.name}` });
  return { point, branch, restore };
}

/** Restores the files, starts the branch at the Point, and has the calling Session, or else the next, continue there. `next` skips the calling one. */
export async function applyRewind(
  repo: Repo,
  { point, branch, restore }: RewindPlan,
  { session, next }: { session?: string; next?: boolean } = {},
): Promise<Rewound> {
  // Whatever can refuse comes before the files change.
  await freeRef(repo, branch);
  const chosen = next ? undefined : await chooseSession(repo, { session, newest: false });
  const restored = await applyRestore(repo, restore);
  await createBranch(repo, branch, point);
  await bindResume(repo, chosen?.session, { points: [point], branch });
  return { ...restored, point, branch, bound: chosen ? 'session' : 'next-session' };
}
