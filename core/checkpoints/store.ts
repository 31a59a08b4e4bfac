import { CAIRN_AUTHOR, importCommits, Mode, type TreeEdit } from '../git/fast-import';
import { mindingLocks } from '../git/locks';
import { isObjectId, objectSizes, readObjects } from '../git/objects';
import type { Repo } from '../git/repo';
import { git } from '../git/run';
import { CairnError } from '../platform/errors';
import { MB } from '../platform/text';
import { stateFile } from '../state/store';
import { captioned, readCaptions } from './captions';
import { readLedger } from './ledger';
import {
  CHECKPOINT_FORMAT,
  CHECKPOINT_REFS,
  LISTING,
  parseCheckpoint,
  parseListing,
  TRAILER,
  type Checkpoint,
  type CheckpointState,
} from './model';
import { treeEdits, type Snapshot } from './snapshot';

export type StateExtras = Pick<CheckpointState, 'fingerprint' | 'touched' | 'resumes' | 'undo'>;

/** Past this much content, asking Git what it has already is cheaper than compressing it again. */
const WORTH_ASKING_BYTES = MB / 4;

/**
 * Writes a Checkpoint and its ref. The commit's tree is the working tree. Its parents keep the rest reachable:
 * HEAD, if there is one, and then a commit that holds `state.json`, the staged blobs and the fingerprint's tree.
 */
export async function writeCheckpoint(
  repo: Repo,
  ref: string,
  summary: Omit<Checkpoint, 'id'>,
  snapshot: Snapshot,
  extras: StateExtras,
): Promise<Checkpoint & { tree: string }> {
  const { description, ...facts } = summary;
  const { head, headTree: base } = snapshot.scan;
  const stored = await objectSizes(repo, summary.bytes > WORTH_ASKING_BYTES ? snapshot.raw.map(({ id }) => id) : []);
  const common = { author: CAIRN_AUTHOR, time: new Date(summary.createdAt) };
  const commits = [
    { ...common, message: 'Cairn state\n', parents: [], edits: stateEdits(snapshot, extras) },
    {
      ...common,
      message: `${description}${TRAILER}${JSON.stringify({ format: CHECKPOINT_FORMAT, ...facts })}\n`,
      parents: head ? [head, 0] : [0],
      base,
      edits: treeEdits(repo, snapshot, stored),
      ref,
    },
  ];
  const [, written] = await mindingLocks(repo, () => importCommits(repo, commits));
  if (!written) throw new CairnError('git-failed', 'Git did not report the new Checkpoint.');
  return { ...written, ...summary };
}

function stateEdits({ raw, skipped, index, excludes }: Snapshot, { fingerprint, ...extras }: StateExtras): TreeEdit[] {
  const state: CheckpointState = {
    raw: raw.map(({ path }) => path),
    skipped: skipped.map(({ path, reason }) => ({ path, reason })),
    index,
    excludes,
    fingerprint,
    ...extras,
  };
  const staged = index.flatMap(({ entry }) => (entry && entry.mode !== Mode.submodule ? entry.id : []));
  return [
    { path: 'state.json', mode: Mode.file, read: () => Buffer.from(`${JSON.stringify(state)}\n`) },
    ...staged.map((id) => ({ path: `staged/${id}`, mode: Mode.file, id })),
    ...(fingerprint?.tree ? [{ path: 'fingerprint', mode: Mode.tree, id: fingerprint.tree }] : []),
  ];
}

/** The Checkpoint at a full id or a ref, whichever worktree made it. */
export async function readCheckpoint(repo: Repo, name: string): Promise<Checkpoint | undefined> {
  if (!isObjectId(name) && !/^refs\/\S+$/.test(name)) return undefined;
  const [commit] = await readObjects(repo, [name]);
  const text = commit?.type === 'commit' ? commit.content?.toString() : undefined;
  return commit && text ? parseCheckpoint(commit.id, text.slice(text.indexOf('\n\n') + 2)) : undefined;
}

/** Undefined when this repository does not have that Checkpoint. */
export async function readCheckpointState(repo: Repo, id: string): Promise<CheckpointState | undefined> {
  const checkpoint = await readCheckpoint(repo, id);
  return checkpoint && stateOf(repo, checkpoint);
}

export async function stateOf(repo: Repo, checkpoint: Checkpoint): Promise<CheckpointState> {
  const [file] = await readObjects(repo, [`${checkpoint.id}^${checkpoint.head ? 2 : 1}:state.json`]);
  if (file?.content) return JSON.parse(file.content.toString()) as CheckpointState;
  throw missingObject(`the state of Checkpoint ${checkpoint.number}`);
}

export function missingObject(what: string): CairnError {
  return new CairnError('missing-object', `The repository has lost ${what}. Nothing was changed.`, {
    hint: 'Run `git fsck` to see what is missing, or choose another Checkpoint.',
  });
}

/** This worktree's Checkpoints, newest first. */
export async function listCheckpoints(repo: Repo, { limit }: { limit?: number } = {}): Promise<Checkpoint[]> {
  const ledger = await readLedger(repo);
  if (!ledger) return [];
  const count = limit === undefined ? [] : [`--count=${limit}`];
  const output = await git(repo, ['for-each-ref', ...LISTING, ...count, `${CHECKPOINT_REFS}${ledger.worktree}/`]);
  const captions = readCaptions(repo);
  return parseListing(output)
    .flatMap(({ id, message }) => parseCheckpoint(id, message) ?? [])
    .map((checkpoint) => captioned(checkpoint, captions));
}

/** Held while a Checkpoint is taken, restored or deleted. So a higher number is a later moment, and never mid-restore. */
export const withCheckpointLock = <T>(repo: Repo, action: () => Promise<T>): Promise<T> =>
  stateFile(repo, 'ledger').locked(action);
