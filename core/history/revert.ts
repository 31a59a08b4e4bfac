import { diskReader } from '../checkpoints/restore/disk';
import { KEEP_REASONS, type Kept, type RestorePlan } from '../checkpoints/restore/model';
import { planRequest } from '../checkpoints/restore/plan';
import { MAX_BYTES } from '../checkpoints/settings';
import { readRaw } from '../checkpoints/snapshot';
import { importTree, Mode } from '../git/fast-import';
import { emptyTree, objectId, resolveCommit } from '../git/objects';
import { booleanSetting, type Repo } from '../git/repo';
import { CairnError } from '../platform/errors';
import { plural, quotePath, shortId } from '../platform/text';
import { sessionHash } from '../points/store';
import { byteLines, isBinary, resembles, sameText, takeBack } from './align';
import { capturedChanges, repositoriesAround } from './captured';
import { findTurn } from './turns';
import { readEdits, type Edit, type Version } from './versions';

export interface RevertPlan extends RestorePlan {
  /** The turn's Points, oldest first. */
  points: string[];
  /** The title of the first. */
  title: string;
  warnings: string[];
}

/** By path. Undefined where there is no file. */
type Files = Map<string, Version | undefined>;

/** Why each file cannot be reverted, by path. */
type Conflicts = Map<string, string>;

const CONCURRENT = 'Another Session was active during that turn, so some of these changes may be its work.';

/** Plans taking back what one turn did to the files, keeping every later edit. `restoreFiles` carries it out. */
export async function planRevert(repo: Repo, point: string): Promise<RevertPlan> {
  const points = await findTurn(repo, point);
  const name = `turn ${shortId(points[0].id)}`;
  const changes = points.flatMap(({ manifest }) => manifest?.changes ?? []);
  const omitted = changes.reduce((sum, each) => sum + (each.omitted ?? 0), 0);
  if (omitted > 0) {
    throw new CairnError(
      'incomplete-turn',
      `The ${name} changed ${plural(omitted, 'file')} more than its Point lists.`,
      {
        hint: 'Restore the Checkpoint from before it instead.',
        next: { action: 'list-checkpoints' },
      },
    );
  }
  const captured = await capturedChanges(repo, points);
  const edits = await readEdits(repo, captured.files);
  if (edits.length === 0) refuseUncaptured(name, captured.kept);
  const conflicts: Conflicts = new Map();
  const found = readFiles(repo, edits, conflicts);
  const wanted = revertEdits(repo, edits, found, conflicts);
  refuseConflicts(name, conflicts);

  const files = [...wanted.keys()].filter((path) => !sameVersion(wanted.get(path), found.get(path))).sort();
  const written = files.flatMap((path) => {
    const version = wanted.get(path);
    return version ? { path, mode: version.mode, read: () => version.content } : [];
  });
  const [tree, head = null] = await Promise.all([
    importTree(repo, emptyTree(repo), written),
    resolveCommit(repo, 'HEAD'),
  ]);
  const plan = await planRequest(repo, {
    source: { name, tree, head, raw: written.map(({ path }) => path), skipped: [], index: [] },
    exactly: { files, index: [] },
    reverts: {
      sessions: points.flatMap(({ manifest: { source } = {} }) =>
        source ? sessionHash(source.agent, source.session) : [],
      ),
      after: Date.parse(points[0].createdAt) - 1,
      until: Date.parse(points.at(-1)?.createdAt ?? ''),
    },
    description: `Before reverting ${name}`,
  });
  refuseConflicts(name, new Map(plan.kept.map(({ path, reason }) => [path, KEEP_REASONS[reason]])));
  requireUnchanged(repo, plan, found);
  const warnings = changes.some(({ concurrent }) => concurrent) ? [CONCURRENT] : [];
  const earlier = new Map(edits.map(({ path, before }) => [path, before]));
  const merged = plan.written.filter((path) => {
    const [then, next] = [earlier.get(path), wanted.get(path)];
    return then && next && !sameText(then.content, next.content);
  });
  const kept =
    edits.length > 0
      ? captured.kept.filter(({ path }) => !files.includes(path))
      : await repositoriesAround(repo, points[0]);
  return { ...plan, merged, kept, points: points.map(({ id }) => id), title: points[0].title, warnings };
}

const sameVersion = (a?: Version, b?: Version) => (a && b ? a.mode === b.mode && a.content.equals(b.content) : a === b);

function readFiles(repo: Repo, edits: Edit[], conflicts: Conflicts): Files {
  const look = diskReader(repo);
  const files: Files = new Map();
  for (const { path } of edits) {
    const disk = look(path, MAX_BYTES);
    if (disk.type === 'unsavable') conflicts.set(path, KEEP_REASONS[disk.reason]);
    files.set(path, disk.type === 'file' ? { mode: disk.file.mode, content: readRaw(repo, path) } : undefined);
  }
  return files;
}

function revertEdits(repo: Repo, edits: Edit[], found: Files, conflicts: Conflicts): Files {
  const files = new Map(found);
  const renamed = findRenames(edits, found);
  const origins = new Set(renamed.values());
  const hasLinks = booleanSetting(repo, 'core.symlinks', true);
  for (const edit of edits) {
    if (origins.has(edit) || conflicts.has(edit.path)) continue;
    const { path, before } = renamed.get(edit) ?? edit;
    // A renamed file may have its old name back already.
    const at = files.get(edit.path) ? edit.path : path;
    const result = revertFile(before, edit.after, files.get(at), hasLinks);
    if (typeof result === 'string') conflicts.set(at, result);
    else files.set(edit.path, undefined).set(path, result);
  }
  return files;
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

function refuseUncaptured(name: string, kept: Kept[]): void {
  if (kept.length === 0) return;
  const lines = kept.map(({ path, reason }) => `\n  ${quotePath(path)}: ${KEEP_REASONS[reason]}`);
  throw new CairnError(
    'revert-uncaptured',
    `No Checkpoint holds what ${name} changed, so it cannot be reverted. Nothing was changed.${lines.join('')}`,
    { hint: 'Take the change back by hand.' },
  );
}

function refuseConflicts(name: string, conflicts: Conflicts): void {
  if (conflicts.size === 0) return;
  const lines = [...conflicts].map(([path, reason]) => `\n  ${quotePath(path)}: ${reason}`).sort();
  throw new CairnError(
    'revert-conflict',
    `Reverting ${name} conflicts in ${plural(conflicts.size, 'file')}. Nothing was changed.${lines.join('')}`,
    { hint: 'Revert the later turns first, or take the change back by hand.' },
  );
}

/** The plan looked at the files again. An edit made between the two looks is in no merge, and would be overwritten. */
function requireUnchanged(repo: Repo, { steps }: RestorePlan, merged: Files): void {
  const stale = steps.find(({ path, found }) => {
    const version = merged.get(path);
    return found && found.id !== (version && objectId(repo, 'blob', version.content));
  });
  if (!stale) return;
  throw new CairnError('stale-plan', `${quotePath(stale.path)} is being changed. Nothing was reverted.`, {
    hint: 'Try again.',
  });
}
