import { splitRecords } from './run';

/** A path's mode and object in a tree or the index. */
export interface Entry {
  mode: string;
  id: string;
}

/** A path that differs between HEAD, the index and the working tree. */
export interface StatusEntry {
  path: string;
  /** As `git status --short` shows it, with `.` for no change: `.M`, `A.`, `UU`, `??`. */
  code: string;
  head?: Entry;
  /** Undefined when untracked, removed from the index, in conflict or only intended to be added. */
  index?: Entry;
  /** For a conflict: the common ancestor, ours and theirs. */
  stages?: (Entry | undefined)[];
  /** The mode that Git would stage. Undefined for a deleted or untracked file. */
  worktreeMode?: string;
}

export interface Status {
  /** Undefined before the first commit. */
  head: string | undefined;
  /** Undefined when HEAD is detached. */
  branch: string | undefined;
  entries: StatusEntry[];
}

const ABSENT = '000000';

export function toEntry(mode: string | undefined, id: string | undefined): Entry | undefined {
  return mode && id && mode !== ABSENT ? { mode, id } : undefined;
}

/** Parses `git status --porcelain=v2 --branch --no-renames -z`. An untracked repository's path ends in a slash. */
export function parseStatus(output: string): Status {
  const status: Status = { head: undefined, branch: undefined, entries: [] };
  for (const record of splitRecords(output)) {
    const fields = record.split(' ');
    const [type, code = '', value] = fields;
    const from = (index: number) => fields.slice(index).join(' ');
    const mode = (index: number) => (fields[index] === ABSENT ? undefined : fields[index]);
    if (type === '#' && code === 'branch.oid' && value !== '(initial)') status.head = value;
    else if (type === '#' && code === 'branch.head' && value !== '(detached)') status.branch = value;
    else if (type === '?') status.entries.push({ path: from(1), code: '??' });
    else if (type === '1') {
      const [head, index] = [3, 4].map((at) => toEntry(fields[at], fields[at + 3]));
      status.entries.push({ path: from(8), code, head, index, worktreeMode: mode(5) });
    } else if (type === 'u') {
      const stages = [3, 4, 5].map((at) => toEntry(fields[at], fields[at + 4]));
      status.entries.push({ path: from(10), code, stages, worktreeMode: mode(6) });
    }
  }
  return status;
}

/** Parses `git ls-files --stage -z`, with or without the tags of `-v`. */
export function parseIndex(output: string): (Entry & { path: string; stage: number; tag: string | undefined })[] {
  return [...output.matchAll(/(?:(\D) )?(\d+) (\w+) (\d)\t([^\0]*)\0/g)].map(
    ([, tag, mode = '', id = '', stage, path = '']) => ({ path, mode, id, stage: Number(stage), tag }),
  );
}
