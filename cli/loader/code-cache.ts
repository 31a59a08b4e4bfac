import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { Script } from 'node:vm';

/** The commands that somebody waits for on every turn, commit or handoff. Each runs other functions, so each has its own files. */
const CACHED = /^(hook-[a-z]{1,12}|hooks-run|checkpoint-create|save)(?=-|$)/;

/** V8 keeps only the functions that have run, and one run may end early. So this many add theirs. */
const LEARNING_RUNS = 3;

/** What an upgrade left behind goes after this long. What is still in use is then made again. */
const KEPT_MS = 14 * 24 * 3600_000;

/**
 * Loads chunks with the code that V8 compiled in earlier runs. It does so only where there is a launcher, so a home
 * folder that Cairn was never set up in stays as it is.
 */
export function codeCacheFor(installation: string, args: string[]): { load(chunk: string): object } | undefined {
  const command = CACHED.exec(args.join('-'))?.[0];
  if (command === undefined) return undefined;
  const folder = attempt(privateFolder);
  if (folder === undefined) return undefined;
  const prefix = `${numberFor(installation + process.versions.v8 + process.arch)}-${command}-`;
  const unsaved = new Map<string, () => Buffer>();
  process.once('exit', () => unsaved.size > 0 && attempt(() => save(folder, unsaved)));
  return {
    load(chunk) {
      const source = readFileSync(chunk);
      const name = prefix + basename(chunk, '.js');
      const known = attempt(() => decode(readFileSync(join(folder, name)), source));
      const script = new Script(`(function(exports){${source.toString()}\n})`, {
        filename: chunk,
        cachedData: known?.code,
      });
      const runs = known && !script.cachedDataRejected ? known.runs : 0;
      if (runs < LEARNING_RUNS) unsaved.set(name, () => encode(runs + 1, source, script.createCachedData()));
      const exports = {};
      (script.runInThisContext() as (exports: object) => void)(exports);
      return exports;
    },
  };
}

/** The cache holds code, so nobody else may be able to write there. On Windows the home folder's own rights see to that. */
function privateFolder(): string | undefined {
  const folder = join(homedir(), '.cairn', 'compiled');
  if (!existsSync(join(dirname(folder), 'bin', 'cairn'))) return undefined;
  const user = process.geteuid?.();
  const isOurs = (path: string, forbidden: number) => {
    const stat = lstatSync(path);
    // Many Linux systems give each user a group of their own, which may write to whatever they make.
    const others = stat.gid === user && process.getegid?.() === user ? 0o007 : 0o077;
    return stat.isDirectory() && (user === undefined || (stat.uid === user && (stat.mode & others & forbidden) === 0));
  };
  if (!isOurs(dirname(folder), 0o022)) return undefined;
  if (!existsSync(folder)) mkdirSync(folder, 0o700);
  return isOurs(folder, 0o077) ? folder : undefined;
}

/**
 * V8 checks only the length of the source, and can crash on damaged code. So a file has the source, and the code twice:
 * comparing bytes is quicker than loading one of Node's modules for a checksum.
 */
const encode = (runs: number, source: Buffer, code: Buffer) => Buffer.concat([Buffer.of(runs), source, code, code]);

function decode(file: Buffer, source: Buffer): { runs: number; code: Buffer } | undefined {
  const twice = file.subarray(1 + source.length);
  const code = twice.subarray(0, twice.length >> 1);
  const isWhole = code.length > 0 && code.equals(twice.subarray(code.length));
  return isWhole && source.equals(file.subarray(1, 1 + source.length)) ? { runs: file.readUInt8(), code } : undefined;
}

function save(folder: string, files: Map<string, () => Buffer>): void {
  const aside = join(folder, `.${process.pid}`);
  try {
    for (const [name, content] of files) {
      writeFileSync(aside, content(), { flag: 'wx', mode: 0o600 });
      renameSync(aside, join(folder, name));
    }
  } finally {
    rmSync(aside, { force: true });
  }
  for (const path of readdirSync(folder).map((name) => join(folder, name)))
    if (Date.now() - lstatSync(path).mtimeMs > KEPT_MS) rmSync(path, { force: true });
}

/** Keeps copies of Cairn and of Node from overwriting each other's files. A clash would only cost time. */
const numberFor = (text: string) => Buffer.from(text).reduce((sum, byte) => (sum * 31 + byte) >>> 0, 0);

/** Whatever goes wrong with the cache, the command runs without it. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
