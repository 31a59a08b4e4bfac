import { sharedPath, type Repo } from '../git/repo';
import { lstatIfExists, writeAtomic } from '../platform/files';
import { readPoints } from '../points/log';

/** Who stands behind the word "observed" in a Savepoint that matches its Point. */
export type Witness = { here: true } | { here: false; author: string };

// A fetched Point can say anything, its author included, so only a mark outside Git tells that it was made here.
const markOf = (repo: Repo, point: string) => sharedPath(repo, 'saved-here', point);

export const markSavedHere = (repo: Repo, point: string): Promise<void> => writeAtomic(markOf(repo, point), '');

export async function witnessOf(repo: Repo, point: string): Promise<Witness> {
  if (lstatIfExists(markOf(repo, point))) return { here: true };
  return { here: false, author: (await readPoints(repo, [point]))[0]?.author ?? '' };
}
