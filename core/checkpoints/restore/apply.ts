import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Repo } from '../../git/repo';
import { CairnError, toCairnError } from '../../platform/errors';
import { whenFree } from '../../platform/files';
import { shortHash } from '../../platform/hash';
import { stateFolder } from '../../state/store';
import { retainIfDue, storeSnapshot } from '../create';
import { attributeSource, renderFiles } from '../render';
import { enforceLimits } from '../settings';
import type { Snapshot } from '../snapshot';
import { withCheckpointLock } from '../store';
import { isIdle, type Kept, type RestorePlan, type RestoreResult } from './model';
import { planFrom, snapshotTaker } from './plan';
import { applyStaging, requireFreeIndex } from './staging';
import type { SeenStep } from './steps';
import { swapFiles } from './swap';

/**
 * Carries out a plan, unless the files have changed since it was made. HEAD never moves.
 *
 * Whatever can fail for want of an object, a filter or space comes first: the safety Checkpoint, then every new file,
 * written aside. Only then does the worktree change, by one rename or unlink a file.
 */
export function applyRestore(repo: Repo, previewed: RestorePlan): Promise<RestoreResult> {
  const { request } = previewed;
  return withCheckpointLock(repo, async () => {
    const snapshotFor = await snapshotTaker(repo);
    const snapshot = await snapshotFor(request);
    const { plan, seen } = await planFrom(repo, snapshot, request);
    requireSame(previewed, plan);
    if (plan.staged.length > 0) requireFreeIndex(repo);
    const { written, deleted, staged, headChanged } = plan;
    // A revert's preview names more than its request does.
    const { merged, conflicted } = previewed;
    const kept = [...new Map([...previewed.kept, ...plan.kept].map((each) => [each.path, each])).values()];
    if (isIdle(plan)) return { written, ...(merged && { merged }), deleted, kept, staged, headChanged, safety: null };

    return withAsideFolder(repo, async (aside) => {
      const files = plan.steps.map(({ path }) => path);
      const wanted = plan.steps.flatMap(({ path, wanted: entry }) => (entry ? { path, ...entry } : []));
      const render = () => renderFiles(repo, wanted, aside, attributeSource(request.source.tree, files));
      await retainIfDue(repo);
      // An undo that fails here must leave no safety Checkpoint, or trying again would undo the failed attempt.
      if (request.undo) await render();
      const safety = await storeSnapshot(repo, withRawFiles(snapshot, seen), {
        kind: 'safety',
        description: request.description,
        touched: {
          files,
          index: staged,
          permissions: seen.map(permissionsOf),
          left: seen.map((step) => step.wanted ?? null),
          merged,
        },
        resumes: request.resumes,
        undo: request.undo,
      });
      if (!request.undo) await render();
      const late = await changeWorktree(repo, plan, seen, aside, snapshot);
      const done = (path: string) => !late.some((each) => each.path === path);
      return {
        written: written.filter(done),
        ...(merged && { merged: merged.filter(done) }),
        ...(conflicted && { conflicted: conflicted.filter(done) }),
        deleted: deleted.filter(done),
        kept: [...kept, ...late],
        staged,
        headChanged,
        safety: safety.id,
      };
    });
  });
}

const permissionsOf = ({ disk }: SeenStep) =>
  disk.type === 'file' && disk.stat.isFile() ? Number(disk.stat.mode) & 0o7777 : null;

function requireSame(previewed: RestorePlan, now: RestorePlan): void {
  const describe = ({ steps, indexSteps }: RestorePlan) =>
    new Map([...steps, ...indexSteps].map((step) => [JSON.stringify(step), step.path]));
  const [before, after] = [describe(previewed), describe(now)];
  const [, path] = [...after, ...before].find(([step]) => before.has(step) !== after.has(step)) ?? [];
  if (path === undefined) return;
  throw new CairnError('stale-plan', `${path} changed after the preview. No file was touched.`, {
    next: { action: 'preview-again' },
  });
}

/** Adds the bytes of every file that will go, even one that Git ignores or calls unmodified, so that `undo` is exact. */
function withRawFiles(snapshot: Snapshot, steps: SeenStep[]): Snapshot {
  const going = steps.flatMap(({ disk }) => (disk.type === 'file' ? disk.file : []));
  enforceLimits(going);
  const touched = new Set(steps.map(({ path }) => path));
  const untouched = ({ path }: { path: string }) => !touched.has(path);
  return {
    ...snapshot,
    raw: [...snapshot.raw.filter(untouched), ...going],
    referenced: snapshot.referenced.filter(untouched),
    skipped: snapshot.skipped.filter(untouched),
    deleted: [...new Set([...snapshot.deleted, ...steps.filter(({ found }) => !found).map(({ path }) => path)])],
  };
}

async function changeWorktree(
  repo: Repo,
  plan: RestorePlan,
  steps: SeenStep[],
  aside: string,
  snapshot: Snapshot,
): Promise<Kept[]> {
  try {
    const late = swapFiles(repo, steps, aside, plan.request.exactly);
    if (plan.indexSteps.length > 0) await applyStaging(repo, plan.indexSteps, snapshot.scan.sparse);
    return late;
  } catch (cause) {
    throw new CairnError(
      'restore-incomplete',
      `The restore stopped part way, with every file whole. ${toCairnError(cause).message}`,
      {
        hint: 'Mend the cause and restore again, or go back to the state before it.',
        next: { action: 'undo' },
        cause,
      },
    );
  }
}

/**
 * Lends `action` an empty folder on the worktree's file system, from which one rename puts a file in its place.
 * Clears what a killed restore left there. The caller holds the lock.
 */
async function withAsideFolder<T>(repo: Repo, action: (folder: string) => Promise<T>): Promise<T> {
  const apart = statSync(repo.gitDir).dev !== statSync(repo.root).dev;
  const hash = shortHash(repo.gitDir, 12);
  const folder = apart ? join(repo.root, `.cairn-restore-${hash}`) : stateFolder(repo, 'restore');
  const files = join(folder, 'files');
  const clear = () => {
    // The ignore rule goes last, so that a kill never leaves files in Git's sight.
    for (const path of [files, folder]) whenFree(() => rmSync(path, { recursive: true, force: true }));
  };
  clear();
  try {
    mkdirSync(files, { recursive: true, mode: 0o700 });
    if (apart) writeFileSync(join(folder, '.gitignore'), '*\n');
    return await action(files);
  } finally {
    clear();
  }
}
