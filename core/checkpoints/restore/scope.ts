import type { Repo } from '../../git/repo';
import { hasCode } from '../../platform/errors';
import { foldersAbove, within } from '../paths';
import { ignoredBy } from '../rules';
import { scanWorktree, type Scan } from '../scan';
import { snapshotOf, type Snapshot } from '../snapshot';
import type { RestoreRequest } from './model';

/**
 * Looks at the files once, and gives the snapshot that a restore starts from. A lost ignore rule can put the files over
 * the limit of a Checkpoint, just when the way back is needed. Then untracked files that the restore leaves alone are skipped.
 */
export async function snapshotTaker(repo: Repo): Promise<(request: RestoreRequest) => Promise<Snapshot>> {
  const scan = await scanWorktree(repo);
  try {
    const whole = await snapshotOf(repo, scan);
    return () => Promise.resolve(whole);
  } catch (error) {
    if (!hasCode(error, 'checkpoint-too-large')) throw error;
    return (request) => withoutBystanders(repo, scan, request);
  }
}

async function withoutBystanders(repo: Repo, scan: Scan, request: RestoreRequest): Promise<Snapshot> {
  const { source, exactly, paths = [''] } = request;
  const tracked = new Set(scan.entries.filter(({ code }) => code !== '??').map(({ path }) => path));
  const untracked = scan.entries.map(({ path }) => path).filter((path) => !tracked.has(path) && !path.endsWith('/'));
  const chosen = within(exactly?.files ?? paths);
  const ignored = await ignoredBy(repo, source.tree, exactly ? [] : untracked.filter(chosen));
  const bystanders = new Set(untracked.filter((path) => !chosen(path) || ignored.has(path)));
  const entries = scan.entries.filter(({ path }) => !bystanders.has(path));

  // Name a whole folder where nothing else in it changed.
  const shared = new Set(entries.flatMap(({ path }) => foldersAbove(path)));
  const names = [...bystanders].map((path) => foldersAbove(path).find((folder) => !shared.has(folder)) ?? path);
  const snapshot = await snapshotOf(repo, { ...scan, entries });
  const skipped = [...new Set(names)].map((path) => ({ path, reason: 'over-limit' as const }));
  return { ...snapshot, skipped: [...snapshot.skipped, ...skipped] };
}
