import type { CreatedCheckpoint } from '../../checkpoints/create';
import { fingerprintId, writeFingerprint } from '../../checkpoints/fingerprint';
import type { Fingerprint, Skipped } from '../../checkpoints/model';
import { isSavepointPath, type Scan } from '../../checkpoints/scan';
import { takeSnapshot } from '../../checkpoints/snapshot';
import { importTree } from '../../git/fast-import';
import { emptyTree } from '../../git/objects';
import type { Repo } from '../../git/repo';
import { git } from '../../git/run';
import { withScratchObjects } from '../../git/scratch';
import { hasCode } from '../../platform/errors';
import { plural } from '../../platform/text';

export interface Change {
  path: string;
  /** As `git status --short` shows it. */
  code: string;
  /** Where a file was before a staged move. */
  from?: string;
  conflicted: boolean;
}

/** What a Savepoint says of the repository. */
export interface Snapshot {
  capturedAt: string;
  workingDirectory: string;
  root: string;
  branch: string | undefined;
  head: { shortId: string; subject: string } | undefined;
  changes: Change[];
  unstagedStat: string;
  stagedStat: string;
  checkpoint: string;
  fingerprint: string;
  /** Only for a Savepoint outside `.savepoint/`, which changes the fingerprint by being written. */
  fingerprintApart: string | undefined;
  skipped: Skipped[];
}

export const BLANK_SNAPSHOT: Snapshot = {
  capturedAt: '',
  workingDirectory: '',
  root: '',
  branch: undefined,
  head: undefined,
  changes: [],
  unstagedStat: '',
  stagedStat: '',
  checkpoint: '',
  fingerprint: '',
  fingerprintApart: undefined,
  skipped: [],
};

export const isStaged = ({ code }: Change): boolean => /^[^ ?]/.test(code);
export const isUnstaged = ({ code }: Change): boolean => /[^ ?]$/.test(code);

/** Lines are counted for no more files than this, so that a huge change costs no more than its Checkpoint. */
const COUNTED_FILES = 100;

/** Built from the Checkpoint's own scan, so the two agree and the working tree is walked once. */
export async function describeSnapshot(
  repo: Repo,
  { checkpoint, scan, skipped, fingerprint }: CreatedCheckpoint<'savepoint'>,
  ownPaths: string[],
): Promise<Snapshot> {
  const changes = listChanges(scan, ownPaths);
  const stat = async (command: string[], selected: Change[]): Promise<string> => {
    if (selected.length === 0) return '';
    const files = `${plural(selected.length, 'file')} changed`;
    const paths = selected.flatMap(({ from, path }) => (from === undefined ? [path] : [from, path]));
    if (paths.length > COUNTED_FILES || skipped.some(({ path }) => paths.includes(path))) return files;
    const counted = await git(repo, [...command, '--', ...paths]).catch((error: unknown) => {
      if (hasCode(error, 'not-downloaded')) return '';
      throw error;
    });
    return counted.trim() || files;
  };
  // Plumbing, because `git diff` refreshes the user's index.
  const [head, unstagedStat, stagedStat, fingerprintApart] = await Promise.all([
    scan.head === undefined ? undefined : describeCommit(repo, scan.head),
    stat(['diff-files', '--shortstat'], changes.filter(isUnstaged)),
    stat(['diff-index', '--cached', '-M', '--shortstat', scan.head ?? emptyTree(repo)], changes.filter(isStaged)),
    ownPaths.length === 0
      ? undefined
      : withScratchObjects(repo, (scratch) => fingerprintWithout(scratch, fingerprint, ownPaths)),
  ]);
  return {
    capturedAt: checkpoint.createdAt,
    workingDirectory: repo.cwd,
    root: repo.root,
    branch: scan.branch,
    head,
    changes,
    unstagedStat,
    stagedStat,
    checkpoint: checkpoint.id,
    fingerprint: fingerprintId(fingerprint),
    fingerprintApart,
    skipped,
  };
}

async function describeCommit(repo: Repo, id: string): Promise<Snapshot['head']> {
  const output = await git(repo, ['rev-list', '--max-count=1', '--format=%h%n%s', id, '--']);
  const [, shortId = id, subject = ''] = output.split('\n');
  return { shortId, subject };
}

/** The scan's entries, less Savepoints, with a staged deletion and addition of the same content joined as a move. */
export function listChanges(scan: Scan, ownPaths: string[]): Change[] {
  const entries = scan.entries.filter(({ path }) => !isSavepointPath(path) && !ownPaths.includes(path));
  const removed = new Map(entries.filter(({ code }) => code === 'D.').map(({ head, path }) => [head?.id, path]));
  const changes = entries.map(({ path, code, index, stages }): Change => {
    const from = index && code.startsWith('A') ? removed.get(index.id) : undefined;
    const change = { path, code: code.replace('.', ' '), conflicted: stages !== undefined };
    if (from === undefined) return change;
    removed.delete(index?.id);
    return { ...change, from, code: change.code.replace('A', 'R') };
  });
  const moved = new Set(changes.map(({ from }) => from));
  return changes.filter(({ path, code }) => !(code === 'D ' && moved.has(path)));
}

/** The fingerprint id of the same files less these paths. Its tree must exist in `repo`. */
async function fingerprintWithout(repo: Repo, fingerprint: Fingerprint, paths: string[]): Promise<string> {
  if (paths.length === 0) return fingerprintId(fingerprint);
  const tree = await importTree(
    repo,
    fingerprint.tree,
    paths.map((path) => ({ path })),
  );
  return fingerprintId({ tree, stamps: fingerprint.stamps.filter(({ path }) => !paths.includes(path)) });
}

/** The scan and the fingerprint id of the files now, less some paths. Writes nothing to the repository. */
export async function filesNow(repo: Repo, without: string[] = []): Promise<{ scan: Scan; fingerprint: string }> {
  const snapshot = await takeSnapshot(repo);
  const fingerprint = await withScratchObjects(repo, async (scratch) =>
    fingerprintWithout(scratch, await writeFingerprint(scratch, snapshot), without),
  );
  return { scan: snapshot.scan, fingerprint };
}
