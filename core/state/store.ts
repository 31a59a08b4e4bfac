import { readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Repo } from '../git/repo';
import { CairnError, hasCode, isMissing } from '../platform/errors';
import { lstatIfExists, removeFile, whenFree, writeAtomic } from '../platform/files';
import { withLock } from '../platform/lock';
import {
  FILES,
  FOLDERS,
  LOCKS,
  MARKERS,
  type Declaration,
  type FileDeclaration,
  type FileKind,
  type State,
} from './declarations';

/** Whose state is meant. A `Repo` is one. */
export type Owner = Pick<Repo, 'gitDir' | 'commonDir'>;

/** Stands for the user, whose state is in no repository. */
export const HOME = 'home';

type OwnerOf<D extends Declaration> = D['scope'] extends 'home' ? typeof HOME : Owner;

/** A name with a `*` needs a key, whose parts are joined by `/`. */
type KeyOf<D extends Declaration> = D['name'] extends `${string}*${string}` ? [key: string] : [];

export interface StateFile<T> {
  path: string;
  /** Undefined when it is missing, or damaged and can be done without. Refuses a newer version. It never writes. */
  read(): T | undefined;
  /** For what must work whatever became of the file: undefined unless it is whole and of this version. */
  glance(): T | undefined;
  condition(): Found['condition'];
  /** Damaged or newer. */
  isUnusable(): boolean;
  /** Keeps the keys that this version does not know. Without a value, removes the file. */
  write(value: T | undefined): Promise<void>;
  /** For what must go on even where a newer version has the file, which then stays as it is. */
  writeUnlessNewer(value: T | undefined): Promise<void>;
  /** Reads and writes under the lock. Where `change` gives back the very value that it got, nothing is written. */
  update(change: (known: T | undefined) => T | undefined | Promise<T | undefined>): Promise<void>;
  locked<R>(action: () => Promise<R>): Promise<R>;
  /** Deletes it if it is damaged, with every copy that was set aside. */
  discardDamaged(): void;
}

type Found =
  | { condition: 'missing' | 'damaged'; value?: undefined }
  | { condition: 'newer'; value?: undefined; format: number }
  | { condition: 'whole'; value: unknown; unknownKeys: object | undefined };

const SET_ASIDE = '.damaged-';

export function stateFile<Kind extends FileKind>(
  owner: OwnerOf<(typeof FILES)[Kind]>,
  kind: Kind,
  ...[key]: KeyOf<(typeof FILES)[Kind]>
): StateFile<State<Kind>> {
  const declared: FileDeclaration = FILES[kind];
  const path = pathOf(owner, declared, key);
  const usable = (found = inspect(declared, path)) => {
    if (found.condition === 'newer') throw newer(path, found.format);
    if (found.condition === 'damaged' && declared.damaged === 'refused') throw damaged(declared, path);
    return found;
  };
  const replace = async (old: Found, value: State<Kind> | undefined) => {
    if (old.condition === 'damaged') clearAway(declared, path);
    if (value === undefined) {
      removeFile(path);
      return;
    }
    const whole = old.condition === 'whole' && old.unknownKeys ? Object.assign(old.unknownKeys, value) : value;
    await writeAtomic(path, `${JSON.stringify(whole)}\n`);
  };
  const lock = pathOf(owner, { ...declared, name: declared.lock ?? `${declared.name}.lock` }, key);
  return {
    path,
    read: () => usable().value as State<Kind> | undefined,
    glance: () => inspect(declared, path).value as State<Kind> | undefined,
    condition: () => inspect(declared, path).condition,
    isUnusable: () => ['damaged', 'newer'].includes(inspect(declared, path).condition),
    write: async (value) => replace(usable(), value),
    writeUnlessNewer: async (value) => {
      const old = inspect(declared, path);
      if (old.condition !== 'newer') await replace(usable(old), value);
    },
    update: (change) =>
      withLock(lock, async () => {
        const old = usable();
        const value = await change(old.value as State<Kind> | undefined);
        if (value !== old.value) await replace(old, value);
      }),
    locked: (action) => withLock(lock, action),
    discardDamaged: () => {
      const copies = pathsOf(owner, setAside(declared)).filter((copy) => copy.startsWith(path));
      if (inspect(declared, path).condition === 'damaged') copies.push(path);
      for (const copy of copies) rmSync(copy, { recursive: true, force: true });
    },
  };
}

const shapes = new Map<FileDeclaration, ReturnType<FileDeclaration['shape']>>();

function inspect(declared: FileDeclaration, path: string): Found {
  let value: unknown;
  try {
    value = JSON.parse(readFileSync(path, 'utf8'));
  } catch (error) {
    if (isMissing(error)) return { condition: 'missing' };
    if (error instanceof SyntaxError || hasCode(error, 'EISDIR')) return { condition: 'damaged' };
    throw error;
  }
  const { format } = Object(value) as { format?: unknown };
  if (typeof format === 'number' && format > declared.version) return { condition: 'newer', format };
  const shape = shapes.get(declared) ?? declared.shape();
  shapes.set(declared, shape);
  // The value as it was read goes on, not the checker's copy, which lacks the keys that it does not know.
  if (!shape.safeParse(value).success) return { condition: 'damaged' };
  const known = 'shape' in shape ? (shape.shape as object) : undefined;
  const unknownKeys = known && Object.fromEntries(Object.entries(value as object).filter(([key]) => !(key in known)));
  return { condition: 'whole', value, unknownKeys };
}

/** Only a writer does this. A reader holds no lock, and could move the whole file that had just taken its place. */
function clearAway(declared: FileDeclaration, path: string): void {
  try {
    if (declared.damaged === 'rebuilt') rmSync(path, { recursive: true });
    else renameSync(path, `${path}${SET_ASIDE}${Date.now()}`);
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
}

const setAside = ({ scope, name }: Declaration): Declaration => ({ scope, name: `${name}${SET_ASIDE}*` });

const newer = (path: string, format: number) =>
  new CairnError('newer-format', `${path} has format ${format}, which this version cannot read.`, {
    hint: 'Update Cairn.',
  });

const damaged = ({ damaged, loss = '' }: FileDeclaration, path: string) =>
  new CairnError('damaged-state', `${path} is damaged. ${loss}.`, {
    hint:
      damaged === 'refused'
        ? 'Put it back from a backup. Or delete it, and do again what it recorded.'
        : 'Cairn works without it. Delete it when you have no use for it.',
  });

/** Every file of this worktree, its repository and the user that is newer, or is damaged and cannot be rebuilt. */
export function stateProblems(repo: Owner): CairnError[] {
  return Object.values<FileDeclaration>(FILES).flatMap((declared) => [
    ...pathsOf(repo, declared).flatMap((path) => {
      const found = inspect(declared, path);
      if (found.condition === 'newer') return newer(path, found.format);
      return found.condition === 'damaged' && declared.damaged !== 'rebuilt' ? damaged(declared, path) : [];
    }),
    ...pathsOf(repo, setAside(declared)).map((path) => damaged(declared, path)),
  ]);
}

/** The key of each file of this kind that is there. */
export const stateKeys = <Kind extends FileKind>(owner: OwnerOf<(typeof FILES)[Kind]>, kind: Kind): string[] =>
  keysOf(owner, FILES[kind]);

export function markers(repo: Owner, kind: keyof typeof MARKERS) {
  const path = (key: string) => pathOf(repo, MARKERS[kind], key);
  return {
    list: () => keysOf(repo, MARKERS[kind]),
    has: (key: string) => lstatIfExists(path(key)) !== undefined,
    add: (key: string) => writeAtomic(path(key), ''),
    move: (key: string, to: string) => whenFree(() => renameSync(path(key), path(to))),
    remove: (key: string) => removeFile(path(key)),
  };
}

export const stateFolder = <Kind extends keyof typeof FOLDERS>(
  owner: OwnerOf<(typeof FOLDERS)[Kind]>,
  kind: Kind,
): string => pathOf(owner, FOLDERS[kind]);

export const withStateLock = <Kind extends keyof typeof LOCKS, T>(
  repo: Owner,
  [kind, key]: [Kind, ...KeyOf<(typeof LOCKS)[Kind]>],
  action: () => Promise<T>,
  waitMs?: number,
): Promise<T> => withLock(pathOf(repo, LOCKS[kind], key), action, waitMs);

/** Each worktree of the repository, the main one first. */
export function everyWorktree({ commonDir }: Owner): Owner[] {
  const linked = join(commonDir, 'worktrees');
  return [commonDir, ...namesIn(linked).map((name) => join(linked, name))].map((gitDir) => ({ gitDir, commonDir }));
}

/** What Cairn has put in the user's own folder, with any lock or damaged copy beside it. */
export function homeEntries(): string[] {
  const folder = scopeFolder(HOME, 'home');
  const declared = [...Object.values(FILES), ...Object.values(FOLDERS)].filter(({ scope }) => scope === 'home');
  const own = declared.map(({ name }) => name.split('/')[0] ?? '');
  return namesIn(folder)
    .filter((name) => own.some((each) => name === each || name.startsWith(`${each}.`)))
    .map((name) => join(folder, name));
}

/** What a killed `writeAtomic` or `withLock` made here, and did not get to rename. */
export const UNFINISHED_WRITES = {
  folder: (repo: Owner) => scopeFolder(repo, 'worktree'),
  recursive: true,
  name: /\.\d+-\w+\.tmp$|\.lock\.\d+-\w+$/,
};

/** The folder that holds all of a scope's files. */
export function scopeFolder(owner: Owner | typeof HOME, scope: Declaration['scope']): string {
  if (owner === HOME || scope === 'home') return join(homedir(), '.cairn');
  return scope === 'shared' ? join(owner.commonDir, 'cairn', 'shared') : join(owner.gitDir, 'cairn');
}

function pathOf(owner: Owner | typeof HOME, { scope, name }: Declaration, key = ''): string {
  const parts = key.split('/');
  const filled = name.replaceAll('*', () => parts.shift() ?? '');
  return join(scopeFolder(owner, scope), filled);
}

const pathsOf = (owner: Owner | typeof HOME, declared: Declaration) =>
  keysOf(owner, declared).map((key) => pathOf(owner, declared, key));

/** A folder at a time: Node's own recursion gives up on all of them when a lock vanishes from one. */
function keysOf(owner: Owner | typeof HOME, { scope, name }: Declaration): string[] {
  let found = [{ path: scopeFolder(owner, scope), key: [] as string[] }];
  for (const part of name.split('/')) {
    // A name that starts with a dot is a write under way.
    const pattern = new RegExp(`^(?!\\.)${part.replaceAll('.', '\\.').replaceAll('*', '(.+)')}$`);
    found = found.flatMap(({ path, key }) =>
      namesIn(path).flatMap((each) => {
        const match = pattern.exec(each);
        return match ? { path: join(path, each), key: [...key, ...match.slice(1)] } : [];
      }),
    );
  }
  return found.map(({ key }) => key.join('/'));
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (isMissing(error)) return [];
    throw error;
  }
}
