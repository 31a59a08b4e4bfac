import type { Entry } from '../../git/status';
import {
  SKIP_REASONS,
  UNCAPTURED_REASONS,
  type Content,
  type IndexChange,
  type Moment,
  type ResumeChange,
  type SkipReason,
  type Touched,
  type Uncaptured,
} from '../model';

export interface RestoreRequest {
  source: Moment;
  /** Restores only these files and folders, given from the root. */
  paths?: string[];
  /** Restores the index too. */
  staged?: boolean;
  /**
   * Makes exactly these paths as they are in the source, whatever the ignore rules and size limit say.
   * For taking back a known change.
   */
  exactly?: Touched;
  /** Takes back a restore, whose safety Checkpoint is the source. */
  undo?: boolean;
  /** What the caller changes besides the files. The safety Checkpoint keeps it for `undo`. */
  resumes?: ResumeChange[];
  /** For a revert: whose work it takes away, and from between which times. */
  reverts?: { sessions?: string[]; after: number; until: number };
  /** Describes the safety Checkpoint. */
  description: string;
}

export type KeepReason =
  | SkipReason
  | Uncaptured['reason']
  | 'ignored'
  | 'not-captured'
  | 'blocked'
  | 'read-only'
  | 'sparse'
  | 'unsafe-path'
  | 'changed';

export const KEEP_REASONS: Record<KeepReason, string> = {
  ...SKIP_REASONS,
  ...UNCAPTURED_REASONS,
  submodule: 'a submodule, not covered',
  ignored: "the Checkpoint's ignore rules cover it",
  'not-captured': 'the Checkpoint skipped it',
  blocked: 'something that stays is in its way',
  'read-only': 'its folder is read-only',
  sparse: 'outside the sparse checkout',
  'unsafe-path': 'its path would leave the working tree, or is not allowed on this system',
  changed: 'it changed during the restore',
};

export interface Kept {
  path: string;
  reason: KeepReason;
}

/** One file to write or delete. */
export interface Step {
  path: string;
  /** What is there now, as raw content. */
  found: Entry | undefined;
  wanted: Content | undefined;
}

/** What a restore will do. The preview, `--dry-run` and the restore itself all read this one value. */
export interface RestorePlan {
  request: RestoreRequest;
  written: string[];
  /** Those of `written` in which a revert keeps later edits. */
  merged?: string[];
  /** Those of `merged` that get conflict markers. */
  conflicted?: string[] | undefined;
  deleted: string[];
  /** For an undo: those of `written` and `deleted` that were edited after the restore. */
  edited?: string[];
  kept: Kept[];
  /** Paths whose staging changes. */
  staged: string[];
  /** HEAD is not where it was when the source was saved. It stays where it is. */
  headChanged: boolean;
  /** The Git branch that HEAD is on now. */
  gitBranch: string | null;
  steps: Step[];
  indexSteps: IndexChange[];
}

export interface RestoreResult extends Pick<
  RestorePlan,
  'written' | 'merged' | 'conflicted' | 'deleted' | 'kept' | 'staged' | 'headChanged'
> {
  /** The id of the Checkpoint that holds what was there before. Null where there is nothing to undo. */
  safety: string | null;
}

export const changesNothing = (plan: Pick<RestorePlan, 'written' | 'deleted' | 'staged'>): boolean =>
  plan.written.length + plan.deleted.length + plan.staged.length === 0;

/** Whether a plan changes neither the files nor anything else. */
export const isIdle = (plan: RestorePlan): boolean => changesNothing(plan) && !plan.request.resumes?.length;
