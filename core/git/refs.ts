import { mindingLocks } from './locks';
import type { Repo } from './repo';
import { git, GitError, type GitPlace } from './run';

/** Moves `ref` only if it is still at `from`. `undefined` stands for a ref that does not exist. */
export interface RefUpdate {
  ref: string;
  from: string | undefined;
  to: string | undefined;
}

/** The refs at or below these names, with the id of each. */
export async function listRefs(place: GitPlace, ...prefixes: string[]): Promise<Map<string, string>> {
  const output = await git(place, ['for-each-ref', '--format=%(refname) %(objectname)', ...prefixes]);
  return new Map(output ? output.split('\n').map((line) => line.split(' ') as [string, string]) : []);
}

/** Applies all the updates or none. Resolves to false when another writer moved one of the refs first. */
export async function updateRefs(repo: Repo, updates: RefUpdate[]): Promise<boolean> {
  const commands = updates.map(({ ref, from, to }) => {
    if (to === undefined) return `delete ${ref} ${from ?? ''}`.trim();
    return from === undefined ? `create ${ref} ${to}` : `update ${ref} ${to} ${from}`;
  });
  // Inside an explicit transaction, input that was cut short changes nothing.
  const input = ['start', ...commands, 'commit', ''].join('\n');
  try {
    await mindingLocks(repo, () => git(repo, ['update-ref', '--no-deref', '--stdin'], { input }));
    return true;
  } catch (error) {
    const lost = /but expected|reference already exists|unable to resolve reference/;
    if (error instanceof GitError && lost.test(error.stderr)) return false;
    throw error;
  }
}
