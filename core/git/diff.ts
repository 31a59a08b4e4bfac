import { withoutIndex, type Repo } from './repo';
import { git, splitRecords, type GitPlace } from './run';
import { toEntry, type Entry } from './status';

export type ChangeKind = 'added' | 'modified' | 'deleted';

export interface TreeChange {
  path: string;
  change: ChangeKind;
  before: Entry | undefined;
  after: Entry | undefined;
}

export function changeKind(before: unknown, after: unknown): ChangeKind {
  if (before === undefined) return 'added';
  return after === undefined ? 'deleted' : 'modified';
}

/** Few enough paths to pass as arguments on any system. */
const MAX_ARGUMENT_CHARACTERS = 8000;

/** The entries that a tree or commit has for these files. */
export async function treeEntries(place: GitPlace, tree: string, paths: string[]): Promise<Map<string, Entry>> {
  if (paths.length === 0) return new Map();
  const wanted = new Set(paths);
  const filter = paths.join(' ').length > MAX_ARGUMENT_CHARACTERS ? [] : paths;
  const listing = await git(place, ['ls-tree', '-r', '-z', tree, '--', ...filter]);
  const entries = new Map<string, Entry>();
  for (const [, mode = '', id = '', path = ''] of listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g)) {
    if (wanted.has(path)) entries.set(path, { mode, id });
  }
  return entries;
}

/** The files that differ between two trees or commits, given by id. */
export async function diffTrees(repo: Repo, from: string, to: string): Promise<TreeChange[]> {
  if (from === to) return [];
  const args = ['diff-tree', '-r', '-z', '--no-renames', from, to, '--'];
  const records = splitRecords(await git(repo, args, { env: withoutIndex(repo) }));
  const changes: TreeChange[] = [];
  for (let index = 0; index < records.length; index += 2) {
    const fields = (records[index] ?? '').slice(1).split(' ');
    const [before, after] = [0, 1].map((side) => toEntry(fields[side], fields[side + 2]));
    changes.push({ path: records[index + 1] ?? '', change: changeKind(before, after), before, after });
  }
  return changes;
}
