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

/** The files that differ between two trees or commits, given by id. */
export async function diffTrees(place: GitPlace, from: string, to: string): Promise<TreeChange[]> {
  if (from === to) return [];
  const records = splitRecords(await git(place, ['diff-tree', '-r', '-z', '--no-renames', from, to, '--']));
  const changes: TreeChange[] = [];
  for (let index = 0; index < records.length; index += 2) {
    const fields = (records[index] ?? '').slice(1).split(' ');
    const [before, after] = [0, 1].map((side) => toEntry(fields[side], fields[side + 2]));
    changes.push({ path: records[index + 1] ?? '', change: changeKind(before, after), before, after });
  }
  return changes;
}
