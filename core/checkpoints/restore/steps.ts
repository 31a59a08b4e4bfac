import { diffTrees, treeEntries } from '../../git/diff';
import { Mode } from '../../git/fast-import';
import { emptyTree } from '../../git/objects';
import { fetchFilesOf } from '../../git/partial';
import { booleanSetting, type Repo } from '../../git/repo';
import { foldName } from '../../platform/paths';
import { agentFolders } from '../agent-folders';
import { isSafePath, within } from '../paths';
import { attributeSource, ignoredBy, renderedIds, ruleFiles } from '../render';
import { isSavepointPath } from '../scan';
import { MAX_BYTES } from '../settings';
import { maxFileSize, type Snapshot } from '../snapshot';
import { canFollow, canReplace, diskReader, emptiesOut, type Found } from './disk';
import type { KeepReason, Kept, RestoreRequest, Step } from './model';

/** A step, with what was seen on disk when it was decided. */
export interface SeenStep extends Step {
  disk: Found;
}

/** Decides, file by file, what makes the worktree equal to the source, and what must be left alone. */
export async function planSteps(repo: Repo, snapshot: Snapshot, request: RestoreRequest) {
  const { source, exactly } = request;
  const chosen = within(request.paths ?? ['']);
  const paths = (exactly?.files ?? (await candidates(repo, snapshot, request))).filter(
    (path) => chosen(path) && !isSavepointPath(path),
  );
  const entries = await treeEntries(repo, source.tree, paths);
  const raw = new Set(source.raw);
  const changed = new Set(snapshot.scan.entries.map(({ path }) => path));
  const notCaptured = within(source.skipped.filter(({ reason }) => reason !== 'submodule').map(({ path }) => path));
  const submodules = new Set(snapshot.scan.submodules.map(({ path }) => path));
  const sparse = new Set(snapshot.scan.sparse);
  const look = diskReader(repo);
  const agentFolderOf = agentFolders(repo);

  const kept = new Map<string, KeepReason>();
  if (!exactly) {
    for (const { path } of source.skipped) kept.set(path, 'not-captured');
    for (const { path, reason } of snapshot.skipped) kept.set(path, reason);
  }
  const decide = (path: string): SeenStep | KeepReason | undefined => {
    const entry = entries.get(path);
    if (!isSafePath(path)) return 'unsafe-path';
    if (entry?.mode === Mode.submodule || submodules.has(path)) return 'submodule';
    if (!exactly && notCaptured(path)) return 'not-captured';
    // The size limit is for changed files. A committed one is in Git already, so saving it again costs little.
    const disk = look(path, exactly || (!changed.has(path) && !raw.has(path)) ? MAX_BYTES : maxFileSize(repo));
    if (disk.type === 'unsavable') return disk.reason;
    const found = disk.type === 'file' ? { mode: disk.file.mode, id: disk.file.id } : undefined;
    const wanted = entry && { ...entry, raw: raw.has(path) };
    if (!found && wanted && !wanted.raw && sparse.has(path)) return 'sparse';
    return found || wanted ? { path, found, wanted, disk } : undefined;
  };
  let steps = paths.flatMap((path) => {
    const own = agentFolderOf(path);
    if (own !== undefined) {
      kept.set(chosen(own) ? own : path, 'agent-folder');
      return [];
    }
    const decision = decide(path);
    if (typeof decision === 'string' && !kept.has(path)) kept.set(path, decision);
    return typeof decision === 'object' ? decision : [];
  });

  const touched = steps.map(({ path }) => path);
  const rules = ['.gitignore', '.gitattributes'].flatMap((name) => ruleFiles(name, touched));
  if (touched.length > 0) await fetchFilesOf(repo, source.tree, [...touched, ...rules]);

  const leaveOut = (test: (step: SeenStep) => boolean, reason?: KeepReason) => {
    const out = new Set(steps.filter(test));
    if (reason) for (const { path } of out) kept.set(path, reason);
    steps = steps.filter((step) => !out.has(step));
  };
  const deletions = () => steps.filter(({ wanted }) => !wanted).map(({ path }) => path);
  const ignored = await ignoredBy(repo, source, exactly ? [] : deletions());
  leaveOut(({ path }) => ignored.has(path), 'ignored');
  leaveOut(({ path, wanted }) => !wanted && !canReplace(repo, path), 'read-only');
  const deleted = new Set(deletions());
  if (booleanSetting(repo, 'core.ignoreCase', false)) steps = respelled(steps, deleted);
  const same = await alreadyRight(repo, snapshot, steps, source.tree);
  leaveOut((step) => same.has(step));
  leaveOut(({ path, wanted }) => wanted !== undefined && !canReplace(repo, path), 'read-only');
  leaveOut(({ path, wanted, disk }) => wanted !== undefined && isBlocked(repo, path, disk, deleted), 'blocked');

  const list: Kept[] = [...kept].filter(([path]) => chosen(path)).map(([path, reason]) => ({ path, reason }));
  return { steps, kept: list.sort((a, b) => (a.path < b.path ? -1 : 1)) };
}

/** Every path where the files now may differ from the source. */
async function candidates(repo: Repo, snapshot: Snapshot, { source }: RestoreRequest): Promise<string[]> {
  const committed = await diffTrees(repo, snapshot.scan.head ?? emptyTree(repo), source.tree);
  // A file that was taken out of the index and is ignored now is no longer the restore's to delete.
  const present = new Set([...snapshot.raw, ...snapshot.referenced].map(({ path }) => path));
  const gone = new Set(snapshot.deleted.filter((path) => !present.has(path)));
  const inSource = await treeEntries(repo, source.tree, [...gone]);
  // Git reports no deletion for the files of a folder that became a link which it cannot follow.
  const links = snapshot.raw.filter(({ path, mode }) => mode === Mode.link && !canFollow(repo, path));
  const all = links.length > 0 ? await diffTrees(repo, emptyTree(repo), source.tree) : [];
  const behind = all.map(({ path }) => path).filter(within(links.map(({ path }) => path)));
  const paths = [...committed.map(({ path }) => path), ...present, ...gone, ...source.raw, ...behind];
  return [...new Set(paths)].filter((path) => !gone.has(path) || inSource.has(path)).sort();
}

/** Where names ignore case, `a.txt` seems to be there while `A.txt` is, but goes when that is deleted. */
function respelled(steps: SeenStep[], deleted: Set<string>): SeenStep[] {
  const folded = new Set([...deleted].map(foldName));
  const inodes = new Set(steps.flatMap(({ wanted, disk }) => (!wanted && disk.type === 'file' ? disk.stat.ino : [])));
  return steps.map((step) => {
    const alias = step.wanted && step.disk.type === 'file' && inodes.has(step.disk.stat.ino);
    return alias && folded.has(foldName(step.path)) ? { ...step, found: undefined, disk: { type: 'absent' } } : step;
  });
}

/** The steps whose file already is what they would write. */
async function alreadyRight(repo: Repo, snapshot: Snapshot, steps: SeenStep[], tree: string): Promise<Set<SeenStep>> {
  const trustModes = booleanSetting(repo, 'core.fileMode', true);
  const hasLinks = booleanSetting(repo, 'core.symlinks', true);
  const status = new Map(snapshot.scan.entries.map((entry) => [entry.path, entry]));
  const same = new Set<SeenStep>();
  const unsure: SeenStep[] = [];
  for (const step of steps) {
    const { path, found, wanted } = step;
    if (!found || !wanted) continue;
    // Without links, Git checks one out as a plain file that holds its target.
    const modeCounts = found.mode === Mode.link || (wanted.mode === Mode.link ? hasLinks : trustModes);
    if (found.mode !== wanted.mode && modeCounts) continue;
    const entry = status.get(path);
    if (wanted.raw) {
      if (found.id === wanted.id) same.add(step);
    } else if (entry?.index?.id === wanted.id && found.id !== wanted.id) {
      // Git has just compared the file with this very blob.
      if (entry.code[1] === '.') same.add(step);
    } else if (entry ?? found.id === wanted.id) unsure.push(step);
  }
  const files = unsure.flatMap(({ path, wanted }) => (wanted ? { path, ...wanted } : []));
  const changing = steps.filter(({ found, wanted }) => found?.id !== wanted?.id).map(({ path }) => path);
  const ids = await renderedIds(repo, files, attributeSource(tree, changing));
  for (const step of unsure) if (ids.get(step.path) === step.found?.id) same.add(step);
  return same;
}

function isBlocked(repo: Repo, path: string, disk: Found, deleted: Set<string>): boolean {
  if (disk.type === 'folder') return !emptiesOut(repo, path, deleted);
  return disk.type === 'absent' && disk.behind !== undefined && !deleted.has(disk.behind);
}
