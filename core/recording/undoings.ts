import type { Repo } from '../git/repo';
import type { Manifest, Undoing } from '../points/manifest';
import { inOrder, undoneIn, type Undone } from '../points/undone';
import type { State } from '../state/declarations';
import { stateFile } from '../state/store';

// What `restoreFiles` recorded. Apart from it, so that a hook does not load the code that restores.

const recorded = (repo: Repo) => stateFile(repo, 'undone').glance() ?? [];

/** What this clone has undone, and what these Points say that another has. */
export const readUndoings = (repo: Repo, points: { manifest?: Pick<Manifest, 'undone'> }[] = []): Undoing[] =>
  inOrder([
    ...points.flatMap(({ manifest }) => manifest?.undone ?? []),
    ...recorded(repo).map(({ undoing }) => undoing),
  ]);

/** Returns a function that says what became of each Point's changes. Give it the Points newest first. */
export function undoneReader(repo: Repo): (point: { manifest?: Manifest }) => Undone | undefined {
  let undoings = readUndoings(repo);
  return ({ manifest }) => {
    if (manifest?.undone) undoings = inOrder([...undoings, ...manifest.undone]);
    return undoneIn(undoings, manifest);
  };
}

/** Oldest first. */
export const undoneHereSince = (repo: Repo, time: number): State<'undone'> =>
  recorded(repo).filter(({ worktree, undoing }) => worktree === repo.gitDir && undoing.at > time);

const FIRST_POINT_LOOKS_BACK_MS = 7 * 24 * 60 * 60_000;
const CARRIED = 20;

/** What a Session's next Point takes along, so that whoever fetches it knows too. */
export function undoingsToCarry(repo: Repo, previous: Manifest | undefined): Undoing[] | undefined {
  const since = previous ? Date.parse(previous.createdAt) : Date.now() - FIRST_POINT_LOOKS_BACK_MS;
  const undoings = undoneHereSince(repo, since).map(({ undoing }) => undoing);
  return undoings.length > 0 ? undoings.slice(-CARRIED) : undefined;
}
