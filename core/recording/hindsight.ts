import type { Session, SessionEvent } from '../agents/session';
import { writingsOf, type Writing } from '../agents/writings';
import { headAt } from '../git/branches';
import { emptyTree, readObjects, resolveCommit } from '../git/objects';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { parseStatus } from '../git/status';
import { lstatIfExists } from '../platform/files';
import { MB } from '../platform/text';
import type { Changes } from '../points/manifest';
import { changedAt, changesBetween } from './changes';
import type { Capture } from './turn';
import { pathFinder, writtenPaths } from './whereabouts';

// What a turn did in a worktree that nobody knew it would enter, and that therefore has no baseline.

export interface Hindsight {
  /** Only the files whose earlier content is certain, since a revert goes back to that. */
  changes?: Changes;
  /** The others. */
  written: string[];
}

/** Whether anything has changed since then. It writes nothing, so it can be asked of any repository. */
export async function hasChangedSince(repo: Repo, since: number): Promise<boolean> {
  const [status, then, now] = await Promise.all([
    git(repo, ['status', '--porcelain=v2', '--no-renames', '--untracked-files=all', '--ignore-submodules', '-z']),
    headAt(repo, since),
    resolveCommit(repo, 'HEAD'),
  ]);
  return then !== now || parseStatus(status).entries.some(({ path }) => changedAt(repo, path) >= since);
}

/** `turn` is the events of one that began at `since`. Without Checkpoints there is no `now`. */
export async function lookBackOn(
  repo: Repo,
  session: Session,
  turn: SessionEvent[],
  since: number,
  now: Capture | undefined,
): Promise<Hindsight> {
  const find = pathFinder(repo, session);
  const edited = writtenPaths(turn, find);
  if (!now) return { written: edited };

  const baseline = (await headAt(repo, since)) ?? emptyTree(repo);
  const { stamps } = now.fingerprint;
  const committed = { ...now, checkpoint: baseline, fingerprint: { tree: baseline, stamps }, at: undefined };
  const differing = (await changesBetween(repo, committed, now)).files.filter(
    ({ path }) => changedAt(repo, path) >= since,
  );
  const isNew = (lstatIfExists(repo.gitDir)?.birthtimeMs ?? 0) >= since && repo.gitDir !== repo.commonDir;
  const writings = writingsOf(turn);
  const files = [];
  for (const file of differing) {
    const own = writings.filter(({ path }) => find(path) === file.path);
    if (isNew || (own.length > 0 && (await accountsFor(repo, own, file)))) files.push(file);
  }
  const listed = new Set(files.map(({ path }) => path));
  const written = [...new Set([...edited, ...differing.map(({ path }) => path)])].filter((path) => !listed.has(path));
  const uncaptured = written.slice(0, 100).map((path) => ({ path, reason: 'unseen-before' }));
  return {
    written,
    ...(files.length > 0 && { changes: { baseline, files, ...(written.length > 0 && { uncaptured }) } }),
  };
}

/** Whether the edit calls lead from the committed file to the present one, which then had no other change. */
async function accountsFor(repo: Repo, writings: Writing[], file: Changes['files'][number]): Promise<boolean> {
  const textOf = async (id: string | null) =>
    id === null ? '' : (await readObjects(repo, [id], 4 * MB))[0]?.content?.toString();
  let text = await textOf(file.before);
  for (const { before, after } of writings) text = before ? text?.replace(before, () => after) : after;
  return text !== undefined && text === (await textOf(file.after));
}
