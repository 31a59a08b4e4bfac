import { applyRestore } from '../checkpoints/restore/apply';
import type { RestorePlan, RestoreRequest, RestoreResult } from '../checkpoints/restore/model';
import { listCheckpoints } from '../checkpoints/store';
import type { Repo } from '../git/repo';
import { storedId } from '../points/encode';
import { streamPoints } from '../points/log';
import { sessionHash } from '../points/store';
import { pathHash } from '../points/undone';
import { stateFile } from '../state/store';
import { undoneHereSince } from './undoings';
import { sessionsHere } from './whereabouts';

const KEPT = 200;
/** Past this many, a restore that was given no paths counts as one of every file. */
const MAX_PATHS = 500;
const NAMED_PATHS = 20;

/** Carries out a plan, and records whose work it took away, so that nothing later presents that work as done. */
export async function restoreFiles(repo: Repo, plan: RestorePlan): Promise<RestoreResult> {
  const result = await applyRestore(repo, plan);
  const { request } = plan;
  const files = [...result.written, ...result.deleted];
  const span = request.reverts ?? { after: Date.parse(request.source.savedAt ?? ''), checkpoint: request.source.tree };
  if (files.length === 0 || Number.isNaN(span.after)) return result;

  const undoing = {
    at: Date.now(),
    how: howOf(request),
    ...span,
    sessions: request.reverts?.sessions ?? (await sessionsSince(repo, span.after)),
    paths: files.length > MAX_PATHS && !request.paths ? undefined : files.map(pathHash),
  };
  const entry = { undoing, worktree: repo.gitDir, files: files.slice(0, NAMED_PATHS), undo: request.undo };
  const file = stateFile(repo, 'undone');
  // The files are back already, and no state may make that look like a failure.
  await file.locked(() => file.writeUnlessNewer([...(file.glance() ?? []), entry].slice(-KEPT)));
  return result;
}

function howOf({ reverts, resumes, undo }: RestoreRequest) {
  if (reverts) return 'revert' as const;
  return resumes && !undo ? ('rewind' as const) : ('restore' as const);
}

/** The Sessions that have worked in this worktree since then, saved or not, and those whose work was undone since. */
async function sessionsSince(repo: Repo, time: number): Promise<string[]> {
  const [{ sessions }, checkpoints] = await Promise.all([
    sessionsHere(repo, { since: time - 1 }),
    listCheckpoints(repo),
  ]);
  const live = sessions.filter(({ updatedAt }) => Date.parse(updatedAt) >= time);
  const hashes = new Set(live.map(({ agent, id }) => sessionHash(agent, storedId(id))));
  for (const hash of undoneHereSince(repo, time).flatMap(({ undoing }) => undoing.sessions)) hashes.add(hash);
  const here = new Set(checkpoints.map(({ id }) => id));
  for await (const { createdAt, manifest } of streamPoints(repo)) {
    // Git orders Points by the second.
    if (Date.parse(createdAt) < time - 1000) break;
    if (manifest?.source && here.has(manifest.git.checkpoint ?? ''))
      hashes.add(sessionHash(manifest.source.agent, manifest.source.session));
  }
  return [...hashes];
}
