import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { SessionEvent } from '../agents/session';
import { escapePattern } from '../platform/text';
import { changedPaths, type Manifest } from '../points/manifest';

// Agents name files in full, and a Point does not say which folder it was made in. That folder may be another
// worktree, or on another machine, so no such path is ever looked up.

const SAMPLE = 200;
const ABSOLUTE = /^(?:\/|[a-z]:[\\/])./i;

/** What tells where a Session worked. */
export interface Clues {
  /** As its tools gave them. */
  paths: Set<string>;
  /** From the root. */
  changed: Set<string>;
  /** The relative paths that Git printed, which are most often from the root too. */
  printed: Set<string>;
}

export const noClues = (): Clues => ({ paths: new Set(), changed: new Set(), printed: new Set() });

export function addClues(clues: Clues, events: SessionEvent[], manifest: Manifest | undefined): Clues {
  for (const { type, tool, text } of events) {
    if (
      type === 'tool_result' &&
      clues.printed.size < SAMPLE &&
      /\bgit (?:status|diff|show)\b/.test(tool?.command ?? '')
    )
      for (const [path] of text.slice(0, 2000).matchAll(/(?<=\s)[\w.-]+(?:\/[\w.-]+)+/g)) clues.printed.add(path);
    if (type !== 'tool_call' || clues.paths.size >= SAMPLE) continue;
    const workdir = tool?.command === undefined ? undefined : /^workdir: (.+)$/m.exec(text)?.[1];
    const paths = [...(tool?.paths ?? []), ...(workdir === undefined ? [] : [`${workdir}/`])];
    for (const path of paths.slice(0, SAMPLE)) if (ABSOLUTE.test(path)) clues.paths.add(path.replaceAll('\\', '/'));
  }
  for (const path of changedPaths(manifest).slice(0, 20)) if (clues.changed.size < SAMPLE) clues.changed.add(path);
  return clues;
}

/** Each way to part a path into a folder and the rest, the shortest folder first. */
const splitsOf = (path: string) =>
  [...path.matchAll(/(?<=[^/])\//g)]
    .slice(0, 20)
    .map(({ index }) => [path.slice(0, index), path.slice(index + 1)] as const);

/** The folder that most paths start from, if what follows it is known to be a path from the root. */
function provenRoot(root: string, { paths, changed, printed }: Clues): string | undefined {
  const votes = new Map<string, number>();
  for (const path of paths) {
    const splits = splitsOf(path).filter(([, rest]) => rest !== '' && !/(?:^|\/)\.\.(?:\/|$)|\0/.test(rest));
    const listed = splits.find(([, rest]) => changed.has(rest));
    const [folder, rest = ''] =
      listed ?? splits.find(([, each]) => printed.has(each) || existsSync(join(root, each))) ?? [];
    // Many a project has a README.md.
    if (folder !== undefined) votes.set(folder, (votes.get(folder) ?? 0) + (listed ? 100 : rest.includes('/') ? 3 : 1));
  }
  return [...votes].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** The deepest folder that holds two paths in three. One just below the top is a home, and no project. */
function commonRoot({ paths }: Clues): string | undefined {
  const counts = new Map<string, number>();
  for (const path of paths) for (const [folder] of splitsOf(path)) counts.set(folder, (counts.get(folder) ?? 0) + 1);
  const common = [...counts].filter(
    ([folder, count]) => count >= (2 * paths.size) / 3 && !/^(?:\w:)?\/(?:home|users)(?:\/[^/]+)?$/i.test(folder),
  );
  const holdsFile = (folder: string) => [...paths].some((path) => /^\/[^/]*$/.test(path.replace(folder, '')));
  return (common.find(([folder]) => holdsFile(folder)) ?? common.at(-1))?.[0];
}

/** Returns a function that makes the paths in a text relative to the repository. `worktrees` starts with this one. */
export function pathShortener(worktrees: string[], clues: Clues): (text: string) => string {
  const known = worktrees.map((folder) => folder.replaceAll('\\', '/'));
  const paths = new Set([...clues.paths].filter((path) => !known.some((folder) => path.startsWith(`${folder}/`))));
  const isElsewhere = paths.size > clues.paths.size / 2;
  const others = { ...clues, paths };
  const theirs = isElsewhere ? (provenRoot(worktrees[0] ?? '', others) ?? commonRoot(others)) : undefined;
  const folders = [...known, theirs ?? []].flat().sort((a, b) => b.length - a.length);
  const spelled = folders.map((folder) => folder.split('/').map(escapePattern).join('[\\\\/]'));
  const pattern = new RegExp(
    `(?<![\\w./\\\\-])(?:${spelled.join('|')})(?:([\\\\/])(?=[^\\s\`'")])|[\\\\/]?(?![\\w-]|\\.\\w))`,
    'g',
  );
  return (text) => text.replace(pattern, (_all, below?: string) => (below ? '' : '.'));
}
