import {
  closeSync,
  fstatSync,
  linkSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
  type BigIntStats,
} from 'node:fs';
import { join } from 'node:path';
import { Mode } from '../git/fast-import';
import { objectSizes } from '../git/objects';
import type { Repo } from '../git/repo';
import { git, GitError, isPartialClone, joinRecords } from '../git/run';
import { withTemporaryFolder } from '../git/scratch';
import { parseIndex } from '../git/status';
import { hasCode, isMissing, isReadOnly } from '../platform/errors';
import { isInUse, lstatIfExists, makeFolder, modifiedAt, uniqueName, whenFree } from '../platform/files';
import type { State } from '../state/declarations';
import { stateFile, stateFolder } from '../state/store';

export type IndexFacts = State<'indexFacts'>;

export interface PrivateIndex extends IndexFacts {
  /** Aims Git at the private index. */
  env: Record<string, string>;
  /** Sets or clears a flag of `git update-index` on these paths. */
  mark(flag: string, paths: string[]): Promise<void>;
  /** Keeps the index, with what Git has cached in it, for the next scan. */
  keep(): Promise<void>;
}

const ABANDONED_MS = 60 * 60_000;

/**
 * Lends `action` a copy of the user's index that Git may refresh and fill with its untracked cache.
 * The copy is reused until the user's index changes. Each scan works on its own link to it, so none needs a lock.
 */
export async function withPrivateIndex<T>(repo: Repo, action: (index: PrivateIndex) => Promise<T>): Promise<T> {
  const cache = stateFolder(repo, 'index');
  const work = join(cache, `scan-${uniqueName()}`);
  try {
    makeFolder(work);
  } catch (error) {
    if (!isReadOnly(error) && !hasCode(error, 'ENOTDIR')) throw error;
    return withTemporaryFolder(async (folder) =>
      action({ ...(await prepare(repo, folder, false)), keep: keepNothing }),
    );
  }
  try {
    const index = await prepare(repo, work, true);
    return await action(index).catch(async (error: unknown) => {
      // A cache is not synced to disk, so a power cut can leave anything in it.
      if (!(index.reused && error instanceof GitError)) throw error;
      rmSync(join(work, 'index'), { force: true });
      return action(await prepare(repo, work, false));
    });
  } finally {
    whenFree(() => rmSync(work, { recursive: true, force: true }));
  }
}

/** When the last scan ended, by the clock that dates the files. A server's or a container's can differ from ours. */
export const lastScanAt = (repo: Repo): number | undefined => modifiedAt(stateFolder(repo, 'index'));

const keepNothing = () => Promise.resolve();

async function prepare(repo: Repo, work: string, mayReuse: boolean): Promise<PrivateIndex & { reused: boolean }> {
  const cache = stateFolder(repo, 'index');
  const startedAt = Date.now() / 1000;
  const source = join(repo.gitDir, 'index');
  const file = join(work, 'index');
  const env = { GIT_INDEX_FILE: file };
  let version = versionOf(lstatIfExists(source));
  let facts = mayReuse ? reuse(repo, version, file) : undefined;
  const reused = facts !== undefined;
  if (!facts) {
    version = copyIndex(source, file);
    facts = await readFacts(repo, env);
  }
  const original = lstatIfExists(file);
  let beforeScan = original;
  const mark = async (flag: string, paths: string[]) => {
    await git(repo, ['update-index', flag, '-z', '--stdin'], { env, input: joinRecords(paths) });
    // With a later date, the index would vouch for folders that changed in the second in which it cached them.
    const seconds = Number(original?.mtimeMs ?? 0) / 1000;
    utimesSync(file, seconds, seconds);
    beforeScan = lstatIfExists(file);
  };
  const keep = async () => {
    const current = lstatIfExists(file);
    const rewritten = current?.ino !== beforeScan?.ino || current?.mtimeNs !== beforeScan?.mtimeNs;
    if (!current || (reused && !rewritten)) return;
    // Git trusts what it cached about anything older than the index. Dating the index from the start of the scan
    // makes it look again at whatever changed while the scan ran.
    if (rewritten) utimesSync(file, startedAt - 0.05, startedAt - 0.05);
    try {
      if (!reused) removeOutdated(repo, version);
      const bytes = Number(current.size);
      if (!reused || bytes !== facts.bytes)
        await stateFile(repo, 'indexFacts', version).writeUnlessNewer({ ...facts, bytes });
      renameSync(file, join(cache, version));
    } catch (error) {
      // Another scan has the cached index open, and that one will do.
      if (!isInUse(error)) throw error;
    }
  };
  return { ...facts, env, mark, keep, reused };
}

function versionOf(stat: BigIntStats | undefined): string {
  return stat ? [stat.ino, stat.size, stat.mtimeNs, stat.ctimeNs].map((part) => part.toString(36)).join('-') : 'none';
}

function reuse(repo: Repo, version: string, file: string): IndexFacts | undefined {
  const cached = join(stateFolder(repo, 'index'), version);
  const facts = stateFile(repo, 'indexFacts', version).glance();
  if (!facts || facts.bytes !== Number(lstatIfExists(cached)?.size)) return undefined;
  try {
    linkSync(cached, file);
  } catch (error) {
    if (isMissing(error)) return undefined;
    // The file system has no hard links. On Windows, FAT says so with EISDIR.
    if (!hasCode(error, 'EPERM', 'ENOTSUP', 'ENOSYS', 'EISDIR')) throw error;
    if (copyIndex(cached, file) === 'none') return undefined;
  }
  return facts;
}

/** Copies an index with its time, by which Git tells an edit made in the same second. Returns the version copied. */
function copyIndex(source: string, target: string): string {
  if (!lstatIfExists(source)) return versionOf(undefined);
  const descriptor = openSync(source, 'r');
  try {
    const stat = fstatSync(descriptor, { bigint: true });
    writeFileSync(target, readFileSync(descriptor));
    const seconds = Number(stat.mtimeMs) / 1000;
    utimesSync(target, seconds, seconds);
    return versionOf(stat);
  } finally {
    closeSync(descriptor);
  }
}

async function readFacts(repo: Repo, env: Record<string, string>): Promise<IndexFacts> {
  const listing = await git(repo, ['ls-files', '--stage', '-v', '-z'], { env });
  // Nearly every entry is an ordinary file, and not worth parsing.
  const unusual = parseIndex(`\0${listing}`.match(/(?<=\0)(?!H 1[02])[^\0]+\0/g)?.join('') ?? '');
  const tagged = (tags: string) => unusual.filter(({ tag }) => tag && tags.includes(tag)).map(({ path }) => path);
  return {
    assumeUnchanged: tagged('hs'),
    skipWorktree: tagged('Ss'),
    submodules: unusual.filter(({ mode }) => mode === Mode.submodule).map(({ path, mode, id }) => ({ path, mode, id })),
  };
}

/** Makes Git look at files that the user told it to pass over. */
export async function revealHiddenFiles(repo: Repo, index: PrivateIndex): Promise<void> {
  const folders = new Map<string, boolean>();
  const inSight = index.skipWorktree.filter((path) => {
    // A sparse checkout leaves out whole folders, so ask for each of those only once.
    const folder = path.slice(0, path.lastIndexOf('/') + 1);
    if (!folders.has(folder)) folders.set(folder, lstatIfExists(join(repo.root, folder)) !== undefined);
    return folders.get(folder);
  });
  const present = new Set(inSight.filter((path) => lstatIfExists(join(repo.root, path))));
  const rules = await absentIgnoreFiles(
    repo,
    index,
    inSight.filter((path) => !present.has(path)),
  );
  const flags = {
    '--no-assume-unchanged': index.assumeUnchanged,
    '--no-skip-worktree': [...present, ...rules.lacking],
    '--skip-worktree': rules.downloaded,
  };
  for (const [flag, paths] of Object.entries(flags)) if (paths.length > 0) await index.mark(flag, paths);
}

/**
 * Git reads an absent skip-worktree `.gitignore` from the index. Where a partial clone lacks it, Git 2.39 to 2.44 give up
 * and later ones go on without it. So such a file loses that flag, until it has been downloaded.
 */
async function absentIgnoreFiles(repo: Repo, { env }: PrivateIndex, absent: string[]) {
  const paths = isPartialClone(repo) ? absent.filter((path) => /(^|\/)\.gitignore$/.test(path)) : [];
  const files =
    paths.length > 0 ? parseIndex(await git(repo, ['ls-files', '--stage', '-z', '--', ...paths], { env })) : [];
  const here = await objectSizes(
    repo,
    files.map(({ id }) => id),
  );
  const pathsOf = (isHere: boolean) => files.flatMap(({ id, path }) => (here.has(id) === isHere ? path : []));
  return { lacking: pathsOf(false), downloaded: pathsOf(true) };
}

function removeOutdated(repo: Repo, version: string): void {
  const cache = stateFolder(repo, 'index');
  for (const name of readdirSync(cache)) {
    const path = join(cache, name);
    const inUse = /^(scan-|\.)/.test(name) && Date.now() - Number(lstatIfExists(path)?.mtimeMs ?? 0) < ABANDONED_MS;
    if (inUse || name.startsWith(version)) continue;
    const newer = stateFile(repo, 'indexFacts', name.replace(/\.json$/, '')).condition() === 'newer';
    if (!newer) rmSync(path, { recursive: true, force: true });
  }
}
