import type { RestorePlan, RestoreResult } from '../checkpoints/restore/model';
import { planRequest } from '../checkpoints/restore/plan';
import type { Repo } from '../git/repo';
import { isReadOnly, toCairnError } from '../platform/errors';
import { createBranch, freeRef, listBranches } from '../points/branches';
import { currentPointBranch, followsGitBranch } from '../points/current';
import { requireFilesOfPoint } from '../points/files';
import { readPoints, type Only } from '../points/log';
import { resolvePoint } from '../points/names';
import { branchRef } from '../points/refs';
import { bindResume } from '../recording/binding';
import { chooseSession } from '../recording/choose';
import { restoreFiles } from '../recording/restore-files';
import type { SessionName } from '../recording/standing';
import { latestWork, looseWork, workOn, type Work } from '../recording/work';
import { resumeOf } from './undo';

export interface ResumeRequest {
  /** Branches, `REMOTE/BRANCH` or ids. By default `branch` if it exists, else the current Point branch. */
  points?: string[];
  /** With none named: also the latest work, where no Point branch has it yet. */
  withLoose?: boolean;
  /** Instead, the latest work alone. */
  latest?: boolean;
  /** Instead, the Sessions that worked on this Git branch. */
  gitBranch?: string;
  /** The branch to start or continue. */
  branch?: string;
  /** Only read. */
  peek?: boolean;
  session?: string;
  /** For the next Session here, even if one is calling. */
  forNext?: boolean;
}

export interface Resumed {
  /** Ids of the Points to read from. None when nothing has been saved yet. */
  tips: string[];
  /** The branch that the work continues on; null when detached. */
  branch: string | null;
  /** Who continues from the tips: the calling Session, the next one in this worktree, or nobody. */
  bound: 'session' | 'next-session' | 'nobody';
  /** How to read Points that nobody named. */
  reading?: { only?: Only };
  /** Why nothing could be recorded, if that was the intent. */
  readOnly?: string;
}

/** Finds the Points to continue from, and records that the calling Session does. `writeBriefing` reads them. */
export async function resume(repo: Repo, request: ResumeRequest = {}): Promise<Resumed> {
  if (request.branch !== undefined) branchRef(request.branch);
  const current = await currentPointBranch(repo);
  const local = new Map((await listBranches(repo)).map(({ name, tip }) => [name, tip]));
  const named = request.points ?? [];
  const caller =
    request.forNext || (request.peek && named.length > 0)
      ? undefined
      : await chooseSession(repo, { session: request.session, newest: false });
  const found =
    named.length > 0 ? undefined : await unnamed(repo, request, { local, current, caller: caller?.session });
  const tips = found?.tips ?? [
    ...new Set(await Promise.all(named.map(async (name) => local.get(name) ?? resolvePoint(repo, name)))),
  ];
  const branch = request.branch ?? (found ? current : named.find((name) => local.has(name))) ?? null;
  const read = { tips, branch, ...(found?.reading && { reading: found.reading }) };
  if (request.peek || (tips.length === 0 && read.reading?.only)) return { ...read, bound: 'nobody' };

  try {
    const [start] = named.length > 0 || request.branch !== undefined ? tips : [];
    if (branch !== null && !local.has(branch) && start !== undefined) await createBranch(repo, branch, start);
    const follows = (found && request.branch === undefined && followsGitBranch(repo)) || undefined;
    await bindResume(repo, caller?.session, { points: tips, branch, follows, reading: read.reading });
    return { ...read, bound: caller ? 'session' : 'next-session' };
  } catch (error) {
    if (!isReadOnly(error)) throw error;
    return { ...read, bound: 'nobody', readOnly: toCairnError(error).message };
  }
}

interface Setting {
  /** The tip of each local Point branch. */
  local: Map<string, string>;
  current: string;
  caller: SessionName | undefined;
}

async function unnamed(
  repo: Repo,
  request: ResumeRequest,
  { local, current, caller }: Setting,
): Promise<Pick<Resumed, 'tips' | 'reading'>> {
  const alone = (work: Work[], resumed?: boolean) => ({
    tips: work.map(({ tip }) => tip),
    reading: { only: { sessions: work.map(({ key }) => key), resumed } },
  });
  if (request.gitBranch !== undefined) return alone(await workOn(repo, request.gitBranch, { limit: 100 }));
  if (request.latest) return alone([(await latestWork(repo, caller)) ?? []].flat(), true);
  const asked = local.get(request.branch ?? '');
  const tips = [asked ?? local.get(current) ?? []].flat();
  if (!request.withLoose || asked !== undefined) return { tips };
  const [latest, loose] = await Promise.all([latestWork(repo, caller), looseWork(repo, current)]);
  // A teammate's may be on a Point branch of another name.
  if (tips.length === 0 && latest && !loose.some(({ key }) => key === latest.key)) return alone([latest], true);
  return { tips: [...tips, ...loose.filter(({ key }) => key === latest?.key).map(({ tip }) => tip)], reading: {} };
}

/** For a host that is no Session itself: leaves the Points to whichever Session starts next. `branch` may be new. */
export async function resumeInNextSession(repo: Repo, names: string[], branch: string | null): Promise<void> {
  const points = [...new Set(await Promise.all(names.map((name) => resolvePoint(repo, name))))];
  const isNew = branch !== null && !(await listBranches(repo)).some(({ name }) => name === branch);
  if (isNew) await createBranch(repo, branch, points[0] ?? (await currentPointBranch(repo)));
  await bindResume(repo, undefined, { points, branch });
}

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
  const [{ moment }, [saved]] = await Promise.all([requireFilesOfPoint(repo, point), readPoints(repo, [point])]);
  const source = { savedAt: saved?.createdAt, ...moment };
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
  const who = chosen && { agent: chosen.session.agent, id: chosen.session.id };
  const earlier = await resumeOf(repo, who);
  // A Session keeps what it had resumed, so only the next one has that to get back.
  const before = who && earlier ? { ...earlier, points: earlier.points.filter((id) => id === point) } : earlier;
  const resumes = [{ session: who, before, after: { points: [point], branch } }];
  const restored = await restoreFiles(repo, { ...restore, request: { ...restore.request, resumes } });
  await createBranch(repo, branch, point);
  await bindResume(repo, chosen?.session, { points: [point], branch });
  return { ...restored, point, branch, bound: chosen ? 'session' : 'next-session' };
}
