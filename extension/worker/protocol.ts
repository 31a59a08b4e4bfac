import type { Repo } from '../../core/git/repo';
import type { Advice } from '../../core/platform/actions';

/** A feature's operations. Arguments and results cross a thread, so they are plain data. */
export type OperationTable = Record<string, (repo: Repo, ...args: never[]) => unknown>;

export interface Request {
  id: number;
  operation: string;
  /** Any folder of the worktree to act on. */
  folder: string;
  args: unknown[];
  /** Added to the environment of each Git process. */
  env?: Record<string, string>;
}

export interface Cancellation {
  cancel: Request['id'];
}

/** Cloning an Error between threads drops its own properties, so they travel like this. */
export interface Failure extends Advice {
  code: string;
  message: string;
  stack: string | undefined;
}

export type Response = { id: number; result: unknown } | { id: number; failure: Failure };
