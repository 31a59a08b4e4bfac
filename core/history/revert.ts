import { toRepoPaths, within } from '../checkpoints/paths';
import { diskReader } from '../checkpoints/restore/disk';
import { KEEP_REASONS, type Kept, type RestorePlan } from '../checkpoints/restore/model';
import { planRequest } from '../checkpoints/restore/plan';
import { MAX_BYTES } from '../checkpoints/settings';
import { readRaw } from '../checkpoints/snapshot';
import { importTree } from '../git/fast-import';
import { emptyTree, objectId, resolveCommit } from '../git/objects';
import type { Repo } from '../git/repo';
import type { Action } from '../platform/actions';
import { CairnError } from '../platform/errors';
import { plural, quotePath, shortId, someOf } from '../platform/text';
import type { FileChange } from '../points/manifest';
import { sessionHash } from '../points/store';
import { sameText } from '../platform/align';
import { capturedChanges, repositoriesAround } from './captured';
import { revertEdits, type Conflict, type Files } from './revert-edits';
import { findTurn } from './turns';
import { readEdits, type Edit, type Version } from './versions';

export interface RevertPlan extends RestorePlan {
  /** The turn's Points, oldest first. */
  points: string[];
  /** The title of the first. */
  title: string;
  warnings: string[];
}

export interface RevertOptions {
  /** Only these files and folders. As the user gave them: absolute, or relative to their folder. */
  paths?: string[] | undefined;
  /** Writes conflict markers into text files, where it would otherwise refuse. */
  merge?: boolean | undefined;
}

const CONCURRENT = 'Another Session was active during that turn, so some of these changes may be its work.';

/** Plans taking back what one turn did to the files, keeping every later edit. `restoreFiles` carries it out. */
export async function planRevert(repo: Repo, point: string, options: RevertOptions = {}): Promise<RevertPlan> {
  const paths = options.paths?.length ? toRepoPaths(repo, options.paths) : undefined;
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
  const captured = chooseChanges(name, await capturedChanges(repo, points), paths ?? ['']);
  const edits = await readEdits(repo, captured.files);
  if (edits.length === 0) refuseUncaptured(name, captured.kept);
  const { found, unsavable } = readFiles(repo, edits);
  const { files: wanted, conflicts } = revertEdits(repo, edits, found, `before ${name}`);
  const refused = [...conflicts, ...asConflicts(unsavable)].filter(([, { marked }]) => !(marked && options.merge));
  refuseConflicts(name, new Map(refused), { action: 'mark-conflicts', point: points[0].id, paths: options.paths });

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
    paths,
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
  refuseConflicts(name, new Map(asConflicts(plan.kept)));
  requireUnchanged(repo, plan, found);
  const warnings = changes.some(({ concurrent }) => concurrent) ? [CONCURRENT] : [];
  const earlier = new Map(edits.map(({ path, before }) => [path, before]));
  const merged = plan.written.filter((path) => {
    const [then, next] = [earlier.get(path), wanted.get(path)];
    return conflicts.has(path) || (then && next && !sameText(then.content, next.content));
  });
  const conflicted = options.merge ? merged.filter((path) => conflicts.has(path)) : undefined;
  const kept =
    edits.length > 0
      ? captured.kept.filter(({ path }) => !files.includes(path))
      : await repositoriesAround(repo, points[0]);
  return { ...plan, merged, conflicted, kept, points: points.map(({ id }) => id), title: points[0].title, warnings };
}

const sameVersion = (a?: Version, b?: Version) => (a && b ? a.mode === b.mode && a.content.equals(b.content) : a === b);

/** The changes at these paths. A mistyped one must not pass for one that needs no reverting. */
function chooseChanges(name: string, all: { files: FileChange[]; kept: Kept[] }, paths: string[]) {
  const changed = [...all.files, ...all.kept].map(({ path }) => path);
  const unknown = paths.find((path) => path !== '' && !changed.some(within([path])));
  if (unknown !== undefined) {
    const hint = changed.length > 0 ? `It changed ${someOf([...new Set(changed)].map(quotePath))}.` : undefined;
    throw new CairnError('unknown-path', `The ${name} did not change ${quotePath(unknown)}.`, {
      hint,
      next: { action: 'check-paths' },
    });
  }
  const chosen = within(paths);
  return { files: all.files.filter(({ path }) => chosen(path)), kept: all.kept.filter(({ path }) => chosen(path)) };
}

function readFiles(repo: Repo, edits: Edit[]): { found: Files; unsavable: Kept[] } {
  const look = diskReader(repo);
  const found: Files = new Map();
  const unsavable: Kept[] = [];
  for (const { path } of edits) {
    const disk = look(path, MAX_BYTES);
    if (disk.type === 'unsavable') unsavable.push({ path, reason: disk.reason });
    found.set(path, disk.type === 'file' ? { mode: disk.file.mode, content: readRaw(repo, path) } : undefined);
  }
  return { found, unsavable };
}

const asConflicts = (kept: Kept[]) =>
  kept.map(({ path, reason }): [string, Conflict] => [path, { reason: KEEP_REASONS[reason], marked: false }]);

function refuseUncaptured(name: string, kept: Kept[]): void {
  if (kept.length === 0) return;
  const lines = kept.map(({ path, reason }) => `\n  ${quotePath(path)}: ${KEEP_REASONS[reason]}`);
  throw new CairnError(
    'revert-uncaptured',
    `No Checkpoint holds what ${name} changed, so it cannot be reverted. Nothing was changed.${lines.join('')}`,
    { hint: 'Take the change back by hand.' },
  );
}

function refuseConflicts(name: string, conflicts: Map<string, Conflict>, withMarkers?: Action): void {
  if (conflicts.size === 0) return;
  const lines = [...conflicts].map(([path, { reason }]) => `\n  ${quotePath(path)}: ${reason}`).sort();
  const canMark = [...conflicts.values()].every(({ marked }) => marked);
  throw new CairnError(
    'revert-conflict',
    `Reverting ${name} conflicts in ${plural(conflicts.size, 'file')}. Nothing was changed.${lines.join('')}`,
    {
      hint: 'Revert the later turns first, revert only the other files, or take the change back by hand.',
      next: canMark ? withMarkers : undefined,
    },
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
