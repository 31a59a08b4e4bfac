import { MB } from '../platform/text';
import type { Repo } from './repo';
import { git } from './run';

/** A path in a tree: an object that Git has, new content, or nothing. Edits apply in order. */
export type TreeEdit =
  | { path: string; mode: string; id: string }
  | { path: string; mode: string; read: () => Uint8Array }
  | { path: string; mode?: undefined };

export interface NewCommit {
  author: { name: string; email: string };
  time: Date;
  message: string;
  /** Ids, or the position of an earlier commit of the same import. */
  parents: (string | number)[];
  /** The tree that the edits start from; by default an empty one. */
  base?: string;
  edits: TreeEdit[];
  /** A ref to create. Git refuses to replace an unrelated commit there. */
  ref?: string;
}

export const Mode = { file: '100644', executable: '100755', link: '120000', submodule: '160000', tree: '040000' };

export const CAIRN_AUTHOR = { name: 'Cairn', email: 'cairn@localhost' };

/** `fast-import` builds every commit on a branch. This one is dropped before Git would write it. */
export const SCRATCH_REF = 'refs/cairn-import';

/** Writes commits with one process. No index, filter, hook or signer takes part. */
export async function importCommits(
  repo: Repo,
  commits: NewCommit[],
  config: Record<string, string> = {},
): Promise<{ id: string; tree: string }[]> {
  // Neighbouring objects are unrelated, so deltas gain nothing. `git gc` packs them well later.
  const output = await git(repo, ['fast-import', '--quiet', '--done', '--depth=0'], {
    input: batched(commands(commits)),
    // Paths are given exactly, and two that differ only in case are two files.
    config: { 'core.ignoreCase': 'false', 'pack.compression': '1', ...config },
    // zlib allocates anew for each object, and glibc would hand that memory back to the system each time.
    env: { MALLOC_TOP_PAD_: `${4 * MB}` },
  });
  return [...output.matchAll(/^(\w+)\n040000 tree (\w+)\t/gm)].map(([, id = '', tree = '']) => ({ id, tree }));
}

/** Writes the tree that results from editing `base`. */
export async function importTree(repo: Repo, base: string, edits: TreeEdit[]): Promise<string> {
  const [commit] = await importCommits(repo, [
    { author: CAIRN_AUTHOR, time: new Date(0), message: '', parents: [], base, edits },
  ]);
  return commit?.tree ?? base;
}

function* commands(commits: NewCommit[]): Generator<string | Uint8Array> {
  for (const [index, commit] of commits.entries()) {
    const mark = `:${index + 1}`;
    const { name, email } = commit.author;
    yield `reset ${SCRATCH_REF}\ncommit ${SCRATCH_REF}\nmark ${mark}\n`;
    yield `committer ${identityPart(name)} <${identityPart(email)}> ${Math.floor(commit.time.getTime() / 1000)} +0000\n`;
    yield* data(Buffer.from(commit.message.replaceAll('\0', '')));
    for (const [position, parent] of commit.parents.entries()) {
      yield `${position === 0 ? 'from' : 'merge'} ${typeof parent === 'number' ? `:${parent + 1}` : parent}\n`;
    }
    yield commit.base === undefined ? 'deleteall\n' : `M ${Mode.tree} ${commit.base} ""\n`;
    for (const edit of commit.edits) {
      if (edit.mode === undefined) yield `D ${quote(edit.path)}\n`;
      else if ('id' in edit) yield `M ${edit.mode} ${edit.id} ${quote(edit.path)}\n`;
      else yield* [`M ${edit.mode} inline ${quote(edit.path)}\n`, ...data(edit.read())];
    }
    yield `\nget-mark ${mark}\nls ${mark} ""\n`;
    if (commit.ref !== undefined) yield `reset ${commit.ref}\nfrom ${mark}\n\n`;
  }
  yield `reset ${SCRATCH_REF}\n\ndone\n`;
}

const data = (bytes: Uint8Array) => [`data ${bytes.length}\n`, bytes, '\n'];

const identityPart = (text: string) => text.replace(/[<>\p{Cc}]/gu, '').trim();

const quote = (path: string) => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** Joins small pieces, since each write to the pipe costs a system call and a turn of the event loop. */
function* batched(pieces: Iterable<string | Uint8Array>): Generator<Uint8Array> {
  let pending: Uint8Array[] = [];
  let size = 0;
  for (const piece of pieces) {
    if (typeof piece !== 'string' && piece.length > MB) {
      // Joining would copy it.
      yield* [Buffer.concat(pending), piece];
      [pending, size] = [[], 0];
      continue;
    }
    pending.push(typeof piece === 'string' ? Buffer.from(piece) : piece);
    size += piece.length;
    if (size < 64 * 1024) continue;
    yield Buffer.concat(pending);
    [pending, size] = [[], 0];
  }
  yield Buffer.concat(pending);
}
