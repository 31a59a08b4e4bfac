import { shortHash } from '../platform/hash';
import { someOf } from '../platform/text';
import type { Manifest, Undoing } from './manifest';
import { sessionHash } from './store';

/** A change that a Session made to one file. */
export interface Edit {
  /** From the worktree's root. */
  path: string;
  at: number;
  /** A Checkpoint that holds it, though it may be older than `at`. */
  checkpoint?: string | null | undefined;
}

/** What has become of some work. */
export interface Undone {
  how: Undoing['how'];
  at: number;
  /** The files in which it is gone. */
  paths: string[];
  /** None of it is left. */
  whole: boolean;
}

/** A Point that is published must not give away the name of a file that no Session in it touched. */
export const pathHash = (path: string): string => shortHash(path, 10);

/** Oldest first, and each once, though several Points may carry it. */
export const inOrder = (undoings: Undoing[]): Undoing[] =>
  [...new Map(undoings.map((each) => [each.at, each])).values()].sort((a, b) => a.at - b.at);

/** What took an edit away and has not itself been taken back. Going back to a moment brings back what stood then. */
function undoingOf(undoings: Undoing[], { path, at, checkpoint }: Edit): Undoing | undefined {
  const hash = pathHash(path);
  let asOf = Infinity;
  for (const undoing of undoings.toReversed()) {
    const { after, until, paths } = undoing;
    if (undoing.at > asOf || undoing.at < at || paths?.includes(hash) === false) continue;
    const isHeld = undoing.checkpoint !== undefined && undoing.checkpoint === checkpoint;
    if (at > after && at <= (until ?? Infinity) && !isHeld) return undoing;
    if (until === undefined) asOf = after;
  }
  return undefined;
}

/** `undoings` are `inOrder`. Undefined while all of the edits stand. */
export function undoneOf(undoings: Undoing[], source: Manifest['source'], edits: Edit[]): Undone | undefined {
  if (!source || undoings.length === 0) return undefined;
  const session = sessionHash(source.agent, source.session);
  const own = undoings.filter(({ sessions }) => sessions.includes(session));
  const gone = edits.flatMap((edit) => {
    const undoing = own.length > 0 && undoingOf(own, edit);
    return undoing ? { ...undoing, path: edit.path } : [];
  });
  const [latest] = gone.toSorted((a, b) => b.at - a.at);
  const paths = [...new Set(gone.map(({ path }) => path))];
  return latest && { how: latest.how, at: latest.at, paths, whole: gone.length === edits.length };
}

/** What a Point lists as changed. */
export const listedEdits = ({ changes, createdAt, git }: Manifest): Edit[] =>
  changes?.files.map(({ path }) => ({ path, at: Date.parse(createdAt), checkpoint: git.checkpoint })) ?? [];

export const undoneIn = (undoings: Undoing[], manifest: Manifest | undefined): Undone | undefined =>
  manifest && undoings.length > 0 ? undoneOf(undoings, manifest.source, listedEdits(manifest)) : undefined;

export const undoneWord = (undone: Undone | undefined): string | undefined =>
  undone && (undone.whole ? 'undone' : 'partly undone');

const HOW = { revert: 'reverted', restore: 'taken back by a restore', rewind: 'taken back by a rewind' };

/** `name` writes a path for the reader. */
export const describeUndone = ({ how, paths, whole }: Undone, name: (path: string) => string): string =>
  `${whole ? 'Its changes' : 'Some of its changes'} were ${HOW[how]}, and are gone from ${someOf(paths.map((path) => name(path)))}.`;
