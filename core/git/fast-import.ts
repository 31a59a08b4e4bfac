import { join } from 'node:path';
import { MB } from '../platform/text';
import { emptyTree, objectSizes } from './objects';
import { textSetting, type Repo } from './repo';
import { git, isPartialClone, joinRecords } from './run';
import { SCRATCH_REF, withTemporaryFolder } from './scratch';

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

/** Who Git would commit as, short of guessing from the machine's name. A server may refuse any other committer. */
export function userIdentity(repo: Repo): NewCommit['author'] {
  const part = (key: 'name' | 'email') =>
    process.env[`GIT_COMMITTER_${key.toUpperCase()}`] ||
    textSetting(repo, `committer.${key}`) ||
    textSetting(repo, `user.${key}`);
  return {
    name: part('name') || CAIRN_AUTHOR.name,
    email: part('email') || process.env['EMAIL'] || CAIRN_AUTHOR.email,
  };
}

/** Writes commits with one process. No index, filter, hook or signer takes part. */
export async function importCommits(
  repo: Repo,
  commits: NewCommit[],
  config: Record<string, string> = {},
): Promise<{ id: string; tree: string }[]> {
  const ready = isPartialClone(repo) ? await Promise.all(commits.map((each) => withoutAbsent(repo, each))) : commits;
  // Neighbouring objects are unrelated, so deltas gain nothing. `git gc` packs them well later.
  const output = await git(repo, ['fast-import', '--quiet', '--done', '--depth=0'], {
    input: batched(commands(ready)),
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

/**
 * A sparse partial clone can stage a file that it never downloaded, as in a merge. `fast-import` refuses to name such a
 * blob, but takes a tree that does.
 */
async function withoutAbsent(repo: Repo, commit: NewCommit): Promise<NewCommit> {
  const named = commit.edits.flatMap((edit) => ('id' in edit && edit.mode !== Mode.submodule ? edit : []));
  const present = await objectSizes(
    repo,
    named.map(({ id }) => id),
  );
  const absent = named.filter(({ id }) => !present.has(id));
  if (absent.length === 0) return commit;
  const apart = new Set<TreeEdit>(absent);
  const rest = commit.edits.filter((edit) => !apart.has(edit));
  const tree = await importTree(repo, commit.base ?? emptyTree(repo), rest);
  const latest = new Map(commit.edits.map((edit) => [edit.path, edit]));
  const entries = absent.flatMap((edit) =>
    latest.get(edit.path) === edit ? `${edit.mode} ${edit.id}\t${edit.path}` : [],
  );
  return withTemporaryFolder(async (folder) => {
    const options = { env: { GIT_INDEX_FILE: join(folder, 'index') }, config: { 'core.sparseCheckout': 'false' } };
    await git(repo, ['read-tree', tree], options);
    await git(repo, ['update-index', '-z', '--index-info'], { ...options, input: joinRecords(entries) });
    return { ...commit, base: await git(repo, ['write-tree', '--missing-ok'], options), edits: [] };
  });
}

function* commands(commits: NewCommit[]): Generator<string | Uint8Array> {
  for (const [index, commit] of commits.entries()) {
    const mark = `:${index + 1}`;
    yield `reset ${SCRATCH_REF}\ncommit ${SCRATCH_REF}\nmark ${mark}\n`;
    yield `committer ${signature(commit.author, commit.time)}\n`;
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

/** As a commit's header has it. */
export const signature = ({ name, email }: NewCommit['author'], time: Date): string =>
  `${identityPart(name)} <${identityPart(email)}> ${Math.floor(time.getTime() / 1000)} +0000`;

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
