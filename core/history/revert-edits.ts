import { Mode } from '../git/fast-import';
import { booleanSetting, type Repo } from '../git/repo';
import { byteLines, isBinary, resembles, sameText, takeBack, withMarkers } from '../platform/align';
import type { Edit, Version } from './versions';

/** By path. Undefined where there is no file. */
export type Files = Map<string, Version | undefined>;

export interface Conflict {
  reason: string;
  /** Whether `files` has it with conflict markers. */
  marked: boolean;
}

/** What the `found` files become without these edits. `label` names the earlier side in conflict markers. */
export function revertEdits(repo: Repo, edits: Edit[], found: Files, label: string) {
  const files: Files = new Map(found);
  const conflicts = new Map<string, Conflict>();
  const renamed = findRenames(edits, found);
  const origins = new Set(renamed.values());
  const hasLinks = booleanSetting(repo, 'core.symlinks', true);
  for (const edit of edits) {
    if (origins.has(edit) || conflicts.get(edit.path)?.marked === false) continue;
    const { path, before } = renamed.get(edit) ?? edit;
    // A renamed file may have its old name back already.
    const at = files.get(edit.path) ? edit.path : path;
    const now = files.get(at);
    if (found.get(at)?.content.includes(`\n>>>>>>> ${label}`)) {
      conflicts.set(at, { reason: 'it still has the conflict markers of this revert', marked: false });
      continue;
    }
    const result = revertFile(before, edit.after, now, hasLinks);
    if (typeof result === 'string') {
      const marked = markConflicts(before, edit.after, now, label);
      conflicts.set(marked ? path : at, { reason: result, marked: marked !== undefined });
      if (marked) files.set(edit.path, undefined).set(path, marked);
    } else files.set(edit.path, undefined).set(path, result);
  }
  return { files, conflicts };
}

/** Undefined for a binary file or a link. Where a version is no file, the conflict is over the whole of it. */
function markConflicts(
  before: Version | undefined,
  after: Version | undefined,
  now: Version | undefined,
  label: string,
): Version | undefined {
  if ([before, after, now].some((each) => each && (each.mode === Mode.link || isBinary(each.content))))
    return undefined;
  if (before && after && now) {
    const content = takeBack(before.content, after.content, now.content, label);
    return content && { mode: before.mode === after.mode ? now.mode : before.mode, content };
  }
  const linesOf = (version?: Version) => (version ? byteLines(version.content) : []);
  const text = withMarkers(linesOf(now), linesOf(before), label).join('');
  return { mode: (now ?? before)?.mode ?? Mode.file, content: Buffer.from(text, 'latin1') };
}

/** Comparing every added file with every deleted one takes too long past this many. */
const MAX_RENAME_PAIRS = 10_000;

/**
 * For a file that the turn renamed and that was edited since, the deletion of its old name. The edits go back with it,
 * or have done so already.
 */
function findRenames(edits: Edit[], found: Files): Map<Edit, Edit> {
  const [deleted, added] = [edits.filter(({ after }) => !after), edits.filter(({ before }) => !before)];
  const absent = ({ path }: Edit) => !found.get(path);
  const edited = ({ path, before, after }: Edit) => {
    const [now, then] = [found.get(path), before ?? after];
    return now && then && !sameText(now.content, then.content);
  };
  return new Map([
    ...pairUp(added.filter(edited), deleted.filter(absent)),
    ...pairUp(added.filter(absent), deleted.filter(edited)),
  ]);
}

function pairUp(added: Edit[], deleted: Edit[]): Map<Edit, Edit> {
  const gone = new Set(deleted);
  const compare = added.length * gone.size <= MAX_RENAME_PAIRS;
  const alike = (a?: Version, b?: Version) =>
    compare && a && b && resembles(byteLines(a.content), byteLines(b.content));
  const renames = new Map<Edit, Edit>();
  for (const edit of added) {
    const origin =
      [...gone].find(({ before }) => before?.id === edit.after?.id) ??
      [...gone].find(({ before }) => alike(before, edit.after));
    if (origin && gone.delete(origin)) renames.set(edit, origin);
  }
  return renames;
}

/** What the file becomes, or why it cannot. */
function revertFile(
  before: Version | undefined,
  after: Version | undefined,
  now: Version | undefined,
  hasLinks: boolean,
): Version | undefined | string {
  if (!now) return before && after ? 'deleted or renamed since' : before;
  const isLink = ({ mode }: Version) => hasLinks && mode === Mode.link;
  const isStill = (then: Version) => isLink(then) === isLink(now) && sameText(then.content, now.content);
  if (!after) return before && isStill(before) ? now : 'the turn deleted it, and another file is there now';
  if (!before) return isStill(after) ? undefined : 'the turn added it, and it was edited since';
  if ([before, after, now].some(isLink)) {
    if (isStill(after)) return before;
    return isStill(before) ? now : 'a link that changed since';
  }
  const content = before.content.equals(after.content)
    ? now.content
    : takeBack(before.content, after.content, now.content);
  if (content) return { mode: before.mode === after.mode ? now.mode : before.mode, content };
  return isBinary(now.content) ? 'a binary file that changed since' : 'edited since, in or next to the same lines';
}
