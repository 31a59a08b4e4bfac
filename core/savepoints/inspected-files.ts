import { writeFingerprint } from '../checkpoints/fingerprint';
import { takeSnapshot } from '../checkpoints/snapshot';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { withScratchObjects } from '../git/scratch';
import type { Action } from '../platform/actions';
import { hasCode } from '../platform/errors';
import { someOf } from '../platform/text';
import type { SavepointDocument } from './format/document';
import { lineIndexAt } from './format/lines';
import type { Blocker } from './format/marker';
import type { Mention } from './format/mentions';
import type { TextEdit } from './lint/problem';
import { isPresent, withoutRemark } from './location';
import { recallId, recallPath } from './recall';
import { FINGERPRINT, pathValue } from './write/fields';

/** Where each file to inspect first has moved, by the path that the Savepoint gives. */
export type Renames = Record<string, string>;

export interface MissingFiles {
  missingFiles: string[];
  renamedFiles: Renames;
}

export const renamedTo = (renames: Renames, path: string): string | undefined =>
  Object.hasOwn(renames, path) ? renames[path] : undefined;

/** Git tells a rename by content: since the `earlier` Savepoint, else since the last commit that had the file. */
export async function findMissing(repo: Repo, required: string[], earlier?: SavepointDocument): Promise<MissingFiles> {
  const missingFiles = required.filter((path) => !isPresent(repo.root, path));
  if (missingFiles.length === 0) return { missingFiles, renamedFiles: {} };
  const snapshot = await takeSnapshot(repo);
  const saved = earlier && recallId(earlier, FINGERPRINT)?.split('+')[0];
  return withScratchObjects(repo, async (scratch) => {
    const { tree } = await writeFingerprint(scratch, snapshot);
    const since = async (base: string | undefined): Promise<[string, string][]> => {
      if (!base) return [];
      const output = await orNothing(
        git(scratch, ['diff-tree', '-r', '-z', '-M', '--diff-filter=R', '--name-status', base, tree]),
      );
      return [...output.matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g)].map(([, from = '', to = '']) => [from, to]);
    };
    const recent = [...(await since(saved)), ...(await since(snapshot.scan.head))];
    const renamed = new Map<string, string>();
    for (const [index, path] of missingFiles.entries()) {
      let to = follow(path, recent);
      if (to === undefined && index < MAX_TRACED) to = follow(path, await since(await lastHolder(repo, path)));
      if (to !== undefined) renamed.set(path, to);
    }
    return { missingFiles, renamedFiles: Object.fromEntries(renamed) };
  });
}

/** Each costs a walk of the history. */
const MAX_TRACED = 8;

/** The saved files may have been pruned, and a path may lie outside the repository. Then no rename is known. */
const orNothing = (output: Promise<string>): Promise<string> =>
  output.catch((error: unknown) => {
    if (hasCode(error, 'git-failed')) return '';
    throw error;
  });

async function lastHolder(repo: Repo, path: string): Promise<string | undefined> {
  if (path.includes('\0') || path.length > 4000) return undefined;
  const removal = await orNothing(git(repo, ['rev-list', '--max-count=1', 'HEAD', '--', withoutRemark(path)]));
  return removal.trim() ? `${removal.trim()}^` : undefined;
}

/** A folder is where its files went. A line number or a remark after the path stays. */
function follow(path: string, renames: [string, string][]): string | undefined {
  const name = withoutRemark(path).replace(/\/$/, '');
  for (const [from, to] of renames) {
    const inside = from.slice(name.length);
    if (`${from}/`.startsWith(`${name}/`) && to.endsWith(inside))
      return to.slice(0, to.length - inside.length) + path.slice(name.length);
  }
  return undefined;
}

export function missingBlockers({ missingFiles, renamedFiles }: MissingFiles): Blocker[] {
  if (missingFiles.length === 0) return [];
  const names = missingFiles.map((path) => {
    const to = renamedTo(renamedFiles, path);
    return to === undefined ? path : `${path} (now ${to})`;
  });
  const next: Action[] = [{ action: 'refresh', missing: 'drop', lead: 'To drop it from the list' }];
  if (Object.keys(renamedFiles).length > 0)
    next.unshift({ action: 'refresh', missing: 'follow', lead: 'To follow the rename' });
  return [{ code: 'required-file-missing', message: `A file to inspect first is missing: ${someOf(names)}.`, next }];
}

/** The places where the list names these paths. */
export const mentionsOf = (document: SavepointDocument, paths: string[]): Mention[] =>
  document.filesToInspect.filter(({ path }) => paths.includes(recallPath(document, path)));

/** With its backticks. */
function wholeRange({ text }: SavepointDocument, { range }: Mention): TextEdit['range'] {
  const before = /`+ ?$/.exec(text.slice(Math.max(0, range.start - 8), range.start))?.[0].length ?? 0;
  return { start: range.start - before, end: range.end + before };
}

export function followEdit(document: SavepointDocument, mention: Mention, to: string): TextEdit {
  const range = wholeRange(document, mention);
  // Backticks around one path of a list that has none would make the rest read as a remark on it.
  const staysBare = range.start === mention.range.start && /^[\w/:-]*[./]\w[\w./:-]*$/.test(to);
  return { range, text: staysBare ? to : pathValue(to) };
}

/** Takes a path out of the list: with its item and remark if it has a line to itself, else with its comma. */
export function dropEdit(document: SavepointDocument, mention: Mention): TextEdit {
  const { text, lines, filesToInspect } = document;
  const range = wholeRange(document, mention);
  const index = lineIndexAt(lines, range.start);
  const beside = filesToInspect.filter((each) => lineIndexAt(lines, each.range.start) === index);
  const [before, after] = [-1, 1].map((step) => beside[beside.indexOf(mention) + step]);
  if (after) return { range: { start: range.start, end: wholeRange(document, after).start }, text: '' };
  if (before) return { range: { start: wholeRange(document, before).end, end: range.end }, text: '' };
  const { start = 0, end = 0 } = lines[index] ?? {};
  const from = /^\s/.test(text.slice(start)) ? (lines[index - 1]?.end ?? start) : range.start;
  const rest = filesToInspect.length > 1 ? '' : from === range.start ? 'none' : ' none';
  return { range: { start: from, end }, text: rest };
}
