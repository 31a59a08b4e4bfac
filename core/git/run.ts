import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { CairnError, diskFull, hasCode, readOnly } from '../platform/errors';
import { findPrograms, searchFolders } from '../platform/programs';

/** Where Git runs. A `Repo` is one. */
export interface GitPlace {
  root: string;
  env?: Record<string, string>;
  /** Cancels an operation: ends the Git processes that it has, and fails those that it goes on to start. */
  signal?: AbortSignal;
  /** Git's settings there, by lower-case section and key. */
  config?: Record<string, string>;
  /** See {@link downloading}. */
  downloads?: boolean;
}

/**
 * Lets Git ask a partial clone's remote for what it lacks, which it otherwise never may. This is only for what the user
 * has asked to have written or sent.
 */
export const downloading = <Place extends GitPlace>(place: Place): Place => ({ ...place, downloads: true });

/** The remotes that have what a partial clone lacks. */
export function promisorRemotes({ config = {} }: GitPlace): string[] {
  const names = Object.entries(config).flatMap(([key, value]) => {
    if (key === 'extensions.partialclone') return value;
    const name = /^remote\.(.+)\.(?:promisor|partialclonefilter)$/.exec(key)?.[1];
    return name === undefined || /^(false|no|off|0|)$/i.test(value) ? [] : name;
  });
  return [...new Set(names)];
}

export const isPartialClone = (place: GitPlace): boolean => promisorRemotes(place).length > 0;

export type Chunks = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

export interface GitOptions {
  input?: string | Chunks;
  env?: Record<string, string>;
  config?: Record<string, string>;
  /** Exit codes, besides 0, that are answers and not failures. */
  allow?: number[];
  signal?: AbortSignal;
}

export interface GitExit {
  code: number;
  stderr: string;
}

export class GitError extends CairnError {
  constructor(
    command: string,
    readonly stderr: string,
  ) {
    super('git-failed', `git ${command} failed: ${stderr.trim().replace(/^(fatal|error): /, '')}`);
  }
}

/** Starts Git. Read `stdout` to its end or call `stop`, then await `exit`, which rejects on a failure. */
export function startGit(place: GitPlace, args: string[], options: GitOptions = {}) {
  place.signal?.throwIfAborted();
  const settings = Object.entries({ ...withoutHooks(place), ...options.config });
  const config = settings.flatMap(([key, value]) => ['-c', `${key}=${value}`]);
  const child = spawn(gitProgram(), [...PLUMBING_OPTIONS, ...config, ...args], {
    cwd: place.root,
    env: { ...plumbingEnvironment(), ...(!place.downloads && OFFLINE), ...place.env, ...options.env },
    signal: options.signal ?? place.signal,
    windowsHide: true,
  });
  let stopped = false;
  let inputError: Error | undefined;
  const stderr: Buffer[] = [];
  child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));

  // Git closes its input early only when it fails or is stopped, and its exit says more than the broken pipe.
  child.stdin.on('error', () => undefined);
  const { input = '' } = options;
  async function* guarded(chunks: Chunks) {
    try {
      yield* chunks;
    } catch (error) {
      if (child.stdin.writable) inputError = error as Error;
      throw error;
    }
  }
  if (typeof input === 'string') child.stdin.end(input);
  else pipeline(guarded(input), child.stdin).catch(() => child.stdin.destroy());

  const exit = new Promise<GitExit>((resolve, reject) => {
    child.on('error', (error) => reject(hasCode(error, 'ENOENT', 'ENOTDIR') ? cannotStart(place, error) : error));
    child.on('close', (code, signal) => {
      const text = Buffer.concat(stderr).toString();
      if (inputError && !hasCode(inputError, 'EPIPE', 'EOF')) reject(inputError);
      else if (stopped || code === 0 || options.allow?.includes(code ?? -1)) resolve({ code: code ?? 0, stderr: text });
      else if (isPartialClone(place) && OBJECT_MISSING.test(text))
        reject(notDownloaded(new GitError(args[0] ?? '', text)));
      else reject(gitFailure(args, text || `ended with ${signal ?? `exit code ${code ?? ''}`}`));
    });
  });
  // A caller that is still reading `stdout` awaits this afterwards.
  exit.catch(() => undefined);
  const stop = () => {
    stopped = true;
    child.stdout.destroy();
    child.kill();
  };
  return { stdout: child.stdout as AsyncIterable<Buffer>, exit, stop };
}

export async function runGit(
  place: GitPlace,
  args: string[],
  options?: GitOptions,
): Promise<GitExit & { stdout: Buffer }> {
  const running = startGit(place, args, options);
  const chunks: Buffer[] = [];
  for await (const chunk of running.stdout) chunks.push(chunk);
  return { ...(await running.exit), stdout: Buffer.concat(chunks) };
}

/** Git's output as text, without the final line break. */
export async function git(place: GitPlace, args: string[], options?: GitOptions): Promise<string> {
  return (await runGit(place, args, options)).stdout.toString().replace(/\n$/, '');
}

/** The records of `-z` output. */
export const splitRecords = (output: string): string[] => output.split('\0').slice(0, -1);

export const joinRecords = (records: string[]): string => records.map((record) => `${record}\0`).join('');

function cannotStart(place: GitPlace, cause: Error): CairnError {
  return existsSync(`${place.root}/.`)
    ? noGit(cause)
    : new CairnError('no-repository', `There is no folder ${place.root}.`, { cause });
}

const OBJECT_MISSING =
  /from promisor remote|unable to read (tree )?\(?[0-9a-f]{40}|bad tree object|[0-9a-f]{40}: bad file/;

function notDownloaded(cause: GitError): CairnError {
  const id = /(?:fetch|read|tree|object|cat-file) \(?([0-9a-f]{40,64})/.exec(cause.stderr)?.[1] ?? 'ID';
  return new CairnError('not-downloaded', 'This needs a file or folder that this partial clone has not downloaded.', {
    hint: `Cairn did not ask the remote for it. \`git cat-file -e ${id}\` downloads it, as does viewing its commit with Git.`,
    cause,
  });
}

/** For a ref or a setting Git gives no cause, but it has made the file by then, and only its few bytes found no room. */
const DISK_FULL =
  /No space left on device|Disk quota exceeded|Out of diskspace|couldn't write '.*\.lock'|failed to write new configuration file/;

/** A `GitError`, unless what Git said names a full disk or a refusal to write. */
export function gitFailure(args: string[], stderr: string): CairnError {
  const error = new GitError(args[0] ?? '', stderr);
  if (DISK_FULL.test(stderr)) return diskFull(error);
  if (
    /Read-only file system|insufficient permission|[Uu]nable to create.*(Permission denied|not permitted)/.test(stderr)
  ) {
    return readOnly(error);
  }
  return error;
}

let found: string | undefined;

/** Given a bare name, Windows looks in the current folder first, and would run a `git.exe` that came with a clone. */
export function gitProgram(): string {
  if (process.platform !== 'win32') return 'git';
  found ??= findPrograms('git', searchFolders(), ['.exe'])[0];
  if (found === undefined) throw noGit();
  return found;
}

const noGit = (cause?: Error): CairnError =>
  new CairnError('no-git', 'Git was not found.', { hint: 'Install Git 2.30 or newer and put it on the PATH.', cause });

/** Git exports these to hooks and aliases. Inherited, they would aim our commands at another repository or index. */
const INHERITED =
  /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|NAMESPACE|PREFIX|CONFIG|GRAFT_FILE|SHALLOW_FILE|EXTERNAL_DIFF|DIFF_OPTS|\w+_PATHSPECS)$/;

/** The user's own environment, with their credentials and settings, but no longer tied to one repository. */
export function userEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !INHERITED.test(name)));
}

function plumbingEnvironment(): NodeJS.ProcessEnv {
  return {
    ...userEnvironment(),
    // Failures are recognised by their English text.
    LC_ALL: 'C',
    // Otherwise a read refreshes the user's index, under their `index.lock`.
    GIT_OPTIONAL_LOCKS: '0',
    // `[brackets]` and `*` are parts of names.
    GIT_LITERAL_PATHSPECS: '1',
    GIT_NO_REPLACE_OBJECTS: '1',
    GIT_TERMINAL_PROMPT: '0',
  };
}

/** Git before 2.39.4 knows only the second: it still starts a fetch for each missing object, which then may use no transport. */
const OFFLINE = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' };

/** Cairn's own refs and private indexes are no business of the user's hooks, whether files or set in config. */
export function withoutHooks({ config = {} }: GitPlace): Record<string, string> {
  const named = Object.keys(config).flatMap((key) => /^hook\.([^=]+)\.event$/.exec(key)?.[1] ?? []);
  // Git 2.54 turns a hook off by its name alone. Later ones do so by event too, which holds where the settings are unknown.
  const off = [...named, 'reference-transaction', 'post-index-change', 'post-checkout'];
  return { 'core.hooksPath': '/dev/null', ...Object.fromEntries(off.map((name) => [`hook.${name}.enabled`, 'false'])) };
}

export const REF_LOCK_WAIT_MS = 2000;

/** Git waits for another writer's lock on refs longer than its usual 100 ms, and never for ever, whatever the user set. */
export const LOCK_WAITS = {
  'core.filesRefLockTimeout': `${REF_LOCK_WAIT_MS}`,
  'core.packedRefsTimeout': '5000',
  'reftable.lockTimeout': '5000',
};

const PLUMBING_OPTIONS = [
  // A file system monitor answers for the user's index, and may lag.
  'core.fsmonitor=',
  // A private index must not leave a shared half in the Git directory.
  'core.splitIndex=false',
  // Line endings that would not survive a round trip are no reason to refuse a snapshot.
  'core.safecrlf=false',
  // With `always`, a reflog would keep pruned Checkpoints and forgotten Points alive.
  'core.logAllRefUpdates=false',
  // Files are written aside before they go into place, which can take a path past Windows' 260 characters.
  'core.longPaths=true',
  ...Object.entries(LOCK_WAITS).map(([key, value]) => `${key}=${value}`),
].flatMap((setting) => ['-c', setting]);
