import { diffTrees, treeEntries, type TreeChange } from '../../git/diff';
import { importTree, Mode, type TreeEdit } from '../../git/fast-import';
import type { Repo } from '../../git/repo';
import { hasCode } from '../../platform/errors';
import type { FileChange } from '../../points/manifest';
import { revertEdits } from '../revert-edits';
import { readEdits } from '../versions';
import type { Verdict } from './search';
import type { Files, Stop, Turn } from './timeline';

export interface Cause {
  outcome: 'turn' | 'between' | 'during' | 'unsure';
  /** The turn that did it, those during which it happened, or those that may have done it. */
  turns: Turn[];
  /** The files that the cause changed. */
  files: string[];
  /** For a turn: the files in which somebody else changed something meanwhile. */
  others: string[];
  /** The command was seen to pass with those other changes alone. */
  othersPass?: boolean;
  /** The tree that the cause left, where that is not the failing stop's. */
  tree?: string;
}

export interface Break {
  good: Stop;
  bad: Stop;
  /** Whether stops between them were skipped. */
  isWide: boolean;
}

/** Says whose change lies between two stops. `test` gives undefined when no run is left. */
export async function findCause(
  scratch: Repo,
  all: Turn[],
  { good, bad, isWide }: Break,
  test: (files: Files, without: Turn) => Promise<Verdict | undefined>,
): Promise<Cause> {
  const diff = await diffTrees(scratch, good.committed, bad.committed);
  // A file that is hidden from Git differs only in the Checkpoints' own trees.
  const files = (diff.length > 0 ? diff : await diffTrees(scratch, good.tree, bad.tree)).map(({ path }) => path);
  const changed = new Set(files);
  const running = all.filter(({ start, end }) => start < bad.from && end > good.to);
  const suspects = running.filter(({ changes }) => changes?.some(({ path }) => changed.has(path)) ?? true);
  const innocent = (): Cause => ({
    outcome: running.length > 0 ? 'during' : 'between',
    turns: running,
    files,
    others: [],
  });
  const unsure: Cause = { outcome: 'unsure', turns: suspects, files, others: [] };
  if (suspects.length === 0) return innocent();
  if (isWide && suspects.length > 1) return unsure;

  for (const turn of suspects) {
    const own = turn.changes?.filter(({ path }) => changed.has(path));
    if (!own) return unsure;
    const others = diff.filter((change) => !accountsFor(own, change)).map(({ path }) => path);
    const found: Cause = { outcome: 'turn', turns: [turn], files: [...new Set(own.map(({ path }) => path))], others };
    if (others.length === 0) return found;
    const edits = await takingBack(scratch, bad, own);
    const raw = [...bad.raw, ...found.files];
    const verdict =
      edits && (await test({ head: bad.head, raw, tree: await importTree(scratch, bad.tree, edits) }, turn));
    if (verdict === 'pass') return { ...found, othersPass: true };
    if (suspects.length > 1) continue;
    if (!edits || verdict !== 'fail') return found;
    const tree = await importTree(scratch, bad.committed, edits);
    const wasRunning = turn.start <= good.to && turn.end >= bad.from;
    return wasRunning
      ? { ...innocent(), files: others, tree }
      : { outcome: 'between', turns: [], files: others, others: [], tree };
  }
  return unsure;
}

/** Whether a turn's own changes lead all the way from one version of a file to the other. */
function accountsFor(own: FileChange[], { path, before, after }: TreeChange): boolean {
  let id = before?.id ?? null;
  const edits = own.filter((edit) => edit.path === path);
  for (const edit of edits) {
    if (edit.before !== id) return false;
    id = edit.after;
  }
  return edits.length > 0 && id === (after?.id ?? null);
}

/** What takes a turn's own changes out of a stop's files. Undefined where they are tangled with others, or gone. */
async function takingBack(scratch: Repo, stop: Stop, own: FileChange[]): Promise<TreeEdit[] | undefined> {
  const entries = await treeEntries(
    scratch,
    stop.tree,
    own.map(({ path }) => path),
  );
  const raw = new Set(stop.raw);
  const asAdded = [...entries].map(([path, { id, mode }]): FileChange => {
    return {
      path,
      before: null,
      after: id,
      modes: [Mode.file, mode],
      raw: [false, raw.has(path)],
      hunks: [],
      lines: [],
    };
  });
  try {
    const [edits, present] = await Promise.all([readEdits(scratch, own), readEdits(scratch, asAdded)]);
    const { files, conflicts } = revertEdits(
      scratch,
      edits,
      new Map(present.map(({ path, after }) => [path, after])),
      'before the turn',
    );
    if (conflicts.size > 0) return undefined;
    return [...files].map(([path, version]) =>
      version ? { path, mode: version.mode, read: () => version.content } : { path },
    );
  } catch (error) {
    if (hasCode(error, 'turn-files-gone', 'incomplete-turn', 'unsafe-path')) return undefined;
    throw error;
  }
}
