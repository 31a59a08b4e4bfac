import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { SessionEvent } from '../agents/session';
import { isMissing, isReadOnly } from '../platform/errors';
import { isForeignPath, resolveNamed } from '../platform/named-paths';
import { isNetworkPath, isWithin, resolveLinks } from '../platform/paths';
import { shellTokens, unquote } from '../platform/shell';
import { effectOf } from './commands';

// The worktrees that a turn may work in. Every hook asks, so none of this starts Git.

const isRoot = (folder: string) => existsSync(join(folder, '.git'));

/** The root of the worktree that a path is in, or would be in. */
export function worktreeOf(path: string): string | undefined {
  if (path.includes('\0') || isNetworkPath(path) || isForeignPath(path)) return undefined;
  let folder = resolveLinks(path);
  for (; !isRoot(folder); folder = dirname(folder)) if (folder === dirname(folder)) return undefined;
  return folder;
}

/** A folder with more than this is where someone keeps everything, and no project. */
const BELOW = { repositories: 12, folders: 200, depth: 2 };

/** The worktrees in a plain folder. */
export function worktreesBelow(folder: string): string[] {
  if (isWithin(resolveLinks(folder), resolveLinks(homedir()))) return [];
  const found: string[] = [];
  let level = [resolveLinks(folder)];
  for (let depth = 0; depth < BELOW.depth && level.length <= BELOW.folders; depth++) {
    const folders = level.flatMap(foldersIn);
    found.push(...folders.filter(isRoot));
    level = folders.filter((each) => !isRoot(each));
  }
  return found.length > BELOW.repositories ? [] : found;
}

function foldersIn(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries
      .filter((entry) => entry.isDirectory() && !/^(?:\.|node_modules$)/.test(entry.name))
      .map(({ name }) => join(folder, name));
  } catch (error) {
    if (isMissing(error) || isReadOnly(error)) return [];
    throw error;
  }
}

const MAX_NAMED = 200;
const BEFORE_FOLDER = /^(?:cd|chdir|pushd|(?:set|push)-location|-(?:literal)?path|-C|add)$/i;

/** The turn's calls, other than edits, that can have changed something. */
export const changingCommands = (turn: SessionEvent[]): SessionEvent[] =>
  turn.filter((event) => effectOf(event) !== 'reads');

/** The worktrees that these commands name, by a path from any of `folders`. */
export function worktreesNamedBy(commands: SessionEvent[], folders: string[]): string[] {
  const paths = commands.flatMap(({ tool, text }) => {
    const words = shellTokens(tool?.command?.slice(0, 4000) ?? '').map(unquote);
    const named = words.filter((word, at) => BEFORE_FOLDER.test(words[at - 1] ?? '') || /[\\/]/.test(word));
    return [...named, ...(/^(?:workdir|dir_path|directory): (.+)$/m.exec(text)?.slice(1) ?? [])];
  });
  const spelled = [...new Set(paths)].filter((path) => path.length < 500 && !path.includes('\n')).slice(-MAX_NAMED);
  const absolute = spelled.flatMap((path) =>
    folders.map((folder) => resolveNamed(folder, [path.replace(/^--?[\w-]+=/, '').replace(/^~(?=[\\/])/, homedir)])),
  );
  return [...new Set([...new Set(absolute)].flatMap((path) => worktreeOf(path) ?? []))];
}
