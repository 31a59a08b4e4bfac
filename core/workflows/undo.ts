import type { ResumeChange } from '../checkpoints/model';
import type { RestorePlan, RestoreResult } from '../checkpoints/restore/model';
import { planUndo as planFiles, type UndoPlan } from '../checkpoints/restore/plan';
import type { Repo } from '../git/repo';
import { readReplacements } from '../points/forgotten';
import {
  bindResume,
  currentBranch,
  readBinding,
  readPendingResume,
  takePendingResume,
  writeBinding,
} from '../recording/binding';
import { currentName } from '../recording/plain-file';
import { indexPoints, refOf, withSessionLock, type SessionName } from '../recording/standing';
import { restoreFiles } from '../recording/restore-files';

type Resume = ResumeChange['before'];

/** What a Session, or without one the next, would continue from. */
export async function resumeOf(repo: Repo, session: SessionName | undefined): Promise<Resume> {
  if (!session) {
    const pending = readPendingResume(repo);
    return pending ? { points: pending.points, branch: pending.branch } : null;
  }
  const { points } = readBinding(repo, refOf(await currentName(repo, session)));
  return { points, branch: await currentBranch(repo, session) };
}

/** Plans taking back the last restore, with the resume of a rewind where nothing has taken its place since. */
export async function planUndo(repo: Repo): Promise<UndoPlan> {
  const plan = await planFiles(repo);
  const net = new Map<string | undefined, ResumeChange>();
  for (const change of plan.request.resumes ?? []) {
    const key = change.session && refOf(change.session);
    net.set(key, { ...change, before: (net.get(key) ?? change).before });
  }
  // No state may block an undo, and one that cannot be read holds no resume to take back.
  const standing = await Promise.all([...net.values()].map((change) => stands(repo, change).catch(() => false)));
  return { ...plan, request: { ...plan.request, resumes: [...net.values()].filter((_, at) => standing[at]) } };
}

/** A rewind's branch is a new one, so it tells that rewind's resume from any other. */
const stands = async (repo: Repo, { session, before }: ResumeChange) =>
  (await resumeOf(repo, session))?.branch === before?.branch;

/** The rewind's Point branch stays, since it may hold later work. */
export async function applyUndo(repo: Repo, plan: RestorePlan): Promise<RestoreResult> {
  const result = await restoreFiles(repo, plan);
  for (const change of plan.request.resumes ?? []) if (await stands(repo, change)) await changeResume(repo, change);
  return result;
}

async function changeResume(repo: Repo, { session, before, after }: ResumeChange): Promise<void> {
  if (!after) {
    await takePendingResume(repo);
    return;
  }
  // Git holds a Point that `forget` replaced until it next prunes, and nobody may be briefed from that one.
  const [replaced, there] = [readReplacements(repo), new Set((await indexPoints(repo)).map(({ id }) => id))];
  const current = (ids: string[] = []) => ids.map((id) => replaced.get(id) ?? id).filter((id) => there.has(id));
  const [from, to] = [current(before?.points), current(after.points)];
  if (!session) return bindResume(repo, undefined, { points: to, branch: after.branch });
  const ref = refOf(await currentName(repo, session));
  await withSessionLock(repo, ref, async () => {
    const known = readBinding(repo, ref);
    const points = [...new Set([...known.points.filter((id) => !from.includes(id)), ...to])];
    await writeBinding(repo, ref, { ...known, points, branch: after.branch, deleted: undefined });
  });
}
