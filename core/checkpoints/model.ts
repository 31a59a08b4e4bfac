import type { Entry } from '../git/status';
import { CairnError } from '../platform/errors';
import { quotePath } from '../platform/text';

export const CHECKPOINT_FORMAT = 1;

export const CHECKPOINT_REFS = 'refs/checkpoints/';

export type CheckpointKind = 'manual' | 'auto' | 'savepoint' | 'safety';

/** Whether retention prunes this kind. */
export const isTemporary = (kind: string): boolean => kind === 'auto' || kind === 'safety';

/** What a Checkpoint's commit message says, which is all that a list needs. */
export interface Checkpoint {
  id: string;
  /** Given once in a worktree, and never again. */
  number: number;
  kind: CheckpointKind;
  description: string;
  createdAt: string;
  head: string | null;
  branch: string | null;
  /** How many paths differed from HEAD. */
  changed: number;
  /** The size of the files stored raw. */
  bytes: number;
  /** Equal for two Checkpoints with the same files, index, HEAD and ignore rules. */
  digest: string;
  /** Set where its worktree was removed: the id of its list. Its number then means nothing here. */
  removedWorktree?: string;
}

export const checkpointRef = (list: string, number: number): string => `${CHECKPOINT_REFS}${list}/${number}`;

export const TRAILER = '\n\nCairn-Checkpoint: ';

/** Reads a Checkpoint from its commit message. Undefined for any other commit. */
export function parseCheckpoint(id: string, message: string, { passOverNewer = false } = {}): Checkpoint | undefined {
  const at = message.lastIndexOf(TRAILER);
  if (at < 0) return undefined;
  type Trailer = Omit<Checkpoint, 'id' | 'description'> & { format: number };
  const { format, ...facts } = JSON.parse(message.slice(at + TRAILER.length)) as Trailer;
  if (format <= CHECKPOINT_FORMAT) return { id, ...facts, description: message.slice(0, at) };
  if (passOverNewer) return undefined;
  throw new CairnError('newer-format', `Checkpoint ${id} has format ${format}, which this version cannot read.`, {
    hint: 'Update Cairn.',
  });
}

/** Makes `git for-each-ref` list Checkpoints newest first, for {@link parseListing}. */
export const LISTING = ['--sort=-version:refname', '--format=%(refname)%00%(objectname)%00%(contents)%00'];

export const parseListing = (output: string): { list: string; id: string; message: string }[] =>
  Array.from(output.matchAll(/(\S+)\0(\w+)\0([^\0]*)\0/g), ([, ref = '', id = '', message = '']) => ({
    list: ref.split('/')[2] ?? '',
    id,
    message,
  }));

export type SkipReason =
  | 'too-large'
  | 'unreadable'
  | 'nested-repository'
  | 'submodule'
  | 'special-file'
  | 'unsupported-name'
  | 'over-limit'
  | 'agent-folder';

export interface Skipped {
  path: string;
  reason: SkipReason;
}

export const SKIP_REASONS: Record<SkipReason, string> = {
  'too-large': 'larger than cairn.maxFileSize',
  unreadable: 'cannot be read',
  'nested-repository': 'a repository of its own, not covered',
  submodule: 'a submodule with changes, not covered',
  'special-file': 'not a regular file',
  'unsupported-name': 'its name is not UTF-8',
  'over-limit': 'more than a Checkpoint holds',
  'agent-folder': "an agent's own, never covered",
};

/** Why a change that is known to have happened cannot be taken back. */
export const UNCAPTURED_REASONS = {
  'unseen-before': 'its earlier content was never captured',
  'unseen-after': 'its later content was never captured',
  repository: 'a submodule or a repository of its own, not covered',
};

export interface Uncaptured {
  path: string;
  reason: keyof typeof UNCAPTURED_REASONS;
}

export const describeSkipped = (skipped: Skipped[]): string[] =>
  skipped.map(({ path, reason }) => `skipped  ${quotePath(path)} (${SKIP_REASONS[reason]})`);

/** One way in which the index differs from HEAD. With no entry, the path is not in the index. */
export interface IndexChange {
  path: string;
  /** 0, or 1 to 3 in a conflict. */
  stage: number;
  entry?: Entry;
  intentToAdd?: true;
}

/** Names the files' content as Git would commit it. */
export interface Fingerprint {
  /** The tree that `git add -A` would give, less `.savepoint/` and changes to the files in `stamps`. */
  tree: string;
  /** Changed files that the tree cannot vouch for: by size and time where not captured or in a submodule, else by their raw content. */
  stamps: { path: string; stamp: string }[];
}

export interface Touched {
  files: string[];
  index: string[];
  /** The permission bits of each of `files` that was a regular file. A tree records only the executable bit. */
  permissions?: (number | null)[];
  /** What the restore was about to leave at each of `files`. */
  left?: (Content | null)[];
  /** Those of `files` in which it kept later edits. */
  merged?: string[];
}

/** A file's content: the blob as it is if `raw`, else as `git checkout` would write it. */
export interface Content extends Entry {
  raw: boolean;
}

/** The Points to continue from, and the Point branch to do so on. */
interface Resume {
  points: string[];
  branch: string | null;
}

/** What a rewind, or an undo of one, did besides restoring files. Without a `session`, it was for the next one. */
export interface ResumeChange {
  session?: { agent: string; id: string };
  before: Resume | null;
  after: Resume | null;
}

/** The rest of what a Checkpoint records, kept in `state.json` of its last parent. */
export interface CheckpointState {
  /** Paths stored as raw bytes. All others come back as `git checkout` would write them. */
  raw: string[];
  skipped: Skipped[];
  index: IndexChange[];
  /** The ignore rules that applied besides those in its files, a line each. */
  excludes?: string;
  /** Without a `tree`, the Checkpoint's own is the fingerprint's. */
  fingerprint?: Pick<Fingerprint, 'stamps'> & { tree?: string };
  /** In a `safety` Checkpoint: what the restore was about to change, and so what `undo` takes back. */
  touched?: Touched;
  resumes?: ResumeChange[];
  /** The restore was itself an undo. */
  undo?: boolean;
}

/** Files that can be compared and restored: a Checkpoint, a claudekit stash, or any tree. */
export interface Moment extends Pick<CheckpointState, 'raw' | 'skipped' | 'index' | 'excludes'> {
  /** For messages, such as `Checkpoint 12`. */
  name: string;
  /** The id of a tree, or of a commit that has it. */
  tree: string;
  head: string | null;
  /** The Git branch that it was saved on, where known. Null for a detached HEAD. */
  branch?: string | null | undefined;
  /** When the files were like this, where known. */
  savedAt?: string;
}

/** The files at one moment, with enough of its Checkpoint that comparing two seldom has to open either. */
export interface Sighting {
  checkpoint: string;
  fingerprint: Fingerprint;
  number?: number;
  skipped?: { path: string; reason: string }[];
  excludes?: string;
  /** By the file system's clock. */
  at?: number;
}

/** A side is undefined where there is no such file. It has `raw` where it comes from a Checkpoint, not a fingerprint. */
export interface FileEdit {
  path: string;
  before: (Entry & { raw?: boolean }) | undefined;
  after: (Entry & { raw?: boolean }) | undefined;
}
