import { createHash } from 'node:crypto';
import { PassThrough } from 'node:stream';
import { hasCode } from '../platform/errors';
import type { Repo } from './repo';
import { git, isPartialClone, joinRecords, runGit, startGit, type Chunks, type GitPlace } from './run';

export interface GitObject {
  id: string;
  type: string;
  size: number;
  /** Undefined past the size that the caller accepts. */
  content: Buffer | undefined;
}

export const isObjectId = (text: string): boolean => /^[0-9a-f]{40}([0-9a-f]{24})?$/.test(text);

/** The id that Git gives this content. */
export function objectId(repo: Repo, type: 'blob' | 'tree' | 'commit', content: Uint8Array): string {
  return createHash(repo.objectFormat).update(`${type} ${content.length}\0`).update(content).digest('hex');
}

export const emptyTree = (repo: Repo): string => objectId(repo, 'tree', new Uint8Array());

/** A commit's tree. Before the first commit, the empty one. */
export async function treeOf(repo: Repo, commit: string | null | undefined): Promise<string> {
  if (!commit) return emptyTree(repo);
  const [tree] = (await readerOf(repo)?.read([`${commit}^{tree}`], 0)) ?? [];
  return tree?.id ?? git(repo, ['rev-parse', `${commit}^{tree}`]);
}

/** The commit that a revision names, if there is one. */
export async function resolveCommit(place: GitPlace, revision: string): Promise<string | undefined> {
  const reader = isObjectId(revision) || /^(?:HEAD|refs\/[\w/.%-]+)$/.test(revision) ? readerOf(place) : undefined;
  if (reader) return (await reader.read([`${revision}^{commit}`], 0))[0]?.id;
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`];
  return (await git(place, args, { allow: [1] })) || undefined;
}

/**
 * Reads any number of objects with one process, in order; a missing one is `undefined`.
 * `names` holds one name a line, such as an id or `ID:path`.
 */
export async function* streamObjects(
  place: GitPlace,
  names: string | Chunks,
  maxSize = Infinity,
): AsyncGenerator<GitObject | undefined> {
  const reader = typeof names === 'string' && names.length < FEW_NAMES ? readerOf(place) : undefined;
  if (reader)
    for (const name of (names as string).split('\n').slice(0, -1)) yield (await reader.read([name], maxSize))[0];
  else yield* parseObjects(startGit(place, ['cat-file', '--batch', '--buffer'], { input: names }), () => maxSize);
}

/** More than this many characters of names are worth a process of their own. */
const FEW_NAMES = 8000;

/** One process that answers any number of questions, each in its turn. */
class ObjectReader {
  private readonly names = new PassThrough();
  private readonly objects: AsyncGenerator<GitObject | undefined>;
  private maxSize = Infinity;
  private last: Promise<unknown> = Promise.resolve();

  constructor(place: GitPlace) {
    this.objects = parseObjects(startGit(place, ['cat-file', '--batch'], { input: this.names }), () => this.maxSize);
  }

  read(names: string[], maxSize = Infinity): Promise<(GitObject | undefined)[]> {
    const read = this.last.then(async () => {
      this.maxSize = maxSize;
      this.names.write(lines(names));
      const found: (GitObject | undefined)[] = [];
      while (found.length < names.length) found.push((await this.objects.next()).value as GitObject | undefined);
      return found;
    });
    // A process that has failed fails every later question too.
    return (this.last = read);
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.last]);
    this.names.end();
  }
}

/** By the settings that every copy of one opened `Repo` shares. */
const readers = new WeakMap<object, ObjectReader>();

const readerOf = ({ config, env, downloads }: GitPlace) =>
  config && !env && !downloads ? readers.get(config) : undefined;

/** Has one Git process answer all the small reads of `action`, where each would start its own. */
export async function withObjectReader<T>(repo: Repo, action: () => Promise<T>): Promise<T> {
  // Some versions of Git end at an object that a partial clone lacks.
  if (readers.has(repo.config) || repo.env || isPartialClone(repo)) return action();
  const reader = new ObjectReader(repo);
  readers.set(repo.config, reader);
  try {
    return await action();
  } finally {
    readers.delete(repo.config);
    await reader.close();
  }
}

async function* parseObjects(
  running: ReturnType<typeof startGit>,
  maxSizeNow: () => number,
): AsyncGenerator<GitObject | undefined> {
  let header = '';
  let object: GitObject | undefined;
  let filled = 0;
  try {
    for await (const chunk of running.stdout) {
      for (let at = 0; at < chunk.length;) {
        if (object) {
          // The content is followed by a line break.
          const length = Math.min(object.size + 1 - filled, chunk.length - at);
          if (object.content) chunk.copy(object.content, filled, at, at + length);
          at += length;
          filled += length;
          if (filled > object.size) {
            yield object;
            object = undefined;
          }
          continue;
        }
        const end = chunk.indexOf(10, at);
        header += chunk.toString('latin1', at, end < 0 ? undefined : end);
        if (end < 0) break;
        at = end + 1;
        const found = parseHeader(header);
        [header, filled] = ['', 0];
        if (!found) {
          yield undefined;
          continue;
        }
        const [{ id, type, size }, maxSize] = [found, maxSizeNow()];
        if (size <= maxSize && at + size < chunk.length) {
          yield { id, type, size, content: chunk.subarray(at, at + size) };
          at += size + 1;
        } else object = { id, type, size, content: size > maxSize ? undefined : Buffer.allocUnsafe(size) };
      }
    }
    await running.exit;
  } finally {
    running.stop();
  }
}

export async function readObjects(
  place: GitPlace,
  names: string[],
  maxSize?: number,
): Promise<(GitObject | undefined)[]> {
  const reader = names.length < 200 && !names.some((name) => name.includes('\n')) ? readerOf(place) : undefined;
  if (reader) return reader.read(names, maxSize);
  const objects: (GitObject | undefined)[] = [];
  while (objects.length < names.length) {
    try {
      for await (const object of streamObjects(place, lines(names.slice(objects.length)), maxSize))
        objects.push(object);
      break;
    } catch (error) {
      // Some versions of Git end at an object that a partial clone lacks, where others call it missing.
      if (!hasCode(error, 'not-downloaded')) throw error;
      objects.push(undefined);
    }
  }
  return objects;
}

/** To the second, in milliseconds. 0 where there is no such commit. */
export async function committedAt(place: GitPlace, revision: string): Promise<number> {
  const line = await git(place, ['rev-list', '-1', '--timestamp', '--ignore-missing', revision, '--']);
  return Number(line.split(' ')[0]) * 1000;
}

/** The size of each object that exists, by id. */
export async function objectSizes(place: GitPlace, ids: string[]): Promise<Map<string, number>> {
  const asked = ids.length > 0 && isPartialClone(place) ? await downloaded(place, ids) : ids;
  if (asked.length === 0) return new Map();
  const output = await git(place, ['cat-file', '--batch-check', '--buffer'], { input: lines(asked) });
  const found = output.split('\n').flatMap((line) => parseHeader(line) ?? []);
  return new Map(found.map(({ id, size }) => [id, size]));
}

/** On every version of Git, this is the one way to ask that neither tries to fetch a missing object nor fails at it. */
async function downloaded(place: GitPlace, ids: string[]): Promise<string[]> {
  const only = ['--no-walk', '--objects', '--no-object-names', '--filter=tree:0'];
  const args = ['rev-list', ...only, '--missing=allow-any', '--ignore-missing', '--stdin'];
  const output = await git(place, args, { input: lines(ids) });
  const found = new Set(output.split('\n'));
  return ids.filter((id) => found.has(id));
}

/** The stored bytes of a file in a commit or tree, or `undefined` if it has no such file. */
export async function readFileAt(place: GitPlace, revision: string, path: string): Promise<Buffer | undefined> {
  const entry = await git(place, ['ls-tree', '-z', '--end-of-options', revision, path]);
  const [, id] = /^\d+ blob (\w+)\t/.exec(entry) ?? [];
  if (id === undefined || !entry.endsWith(joinRecords([`\t${path}`]))) return undefined;
  return (await runGit(place, ['cat-file', 'blob', id])).stdout;
}

function parseHeader(line: string): Omit<GitObject, 'content'> | undefined {
  const [, id, type, size] = /^([0-9a-f]+) (blob|tree|commit|tag) (\d+)$/.exec(line) ?? [];
  return id && type ? { id, type, size: Number(size) } : undefined;
}

const lines = (names: string[]): string => names.map((name) => `${name}\n`).join('');
