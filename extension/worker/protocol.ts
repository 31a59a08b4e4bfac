import type { Repo } from '../../core/git/repo';
import type { Advice } from '../../core/platform/actions';

/** The repository of one call, and the way to tell its caller how far it has come. */
export interface Called extends Repo {
  onProgress: OnProgress;
}

/** `step` says more than the count does, and `output` is what a program printed. */
export type OnProgress = (done: number, total: number, news?: { step?: string; output?: string }) => void;

/** A feature's operations. Arguments and results cross a thread, so they are plain data. */
export type OperationTable = Record<string, (repo: Called, ...args: never[]) => unknown>;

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

/** Any number of these may come before a request's response. */
export interface Progress {
  id: number;
  progress: Parameters<OnProgress>;
}

export type Response = { id: number; result: unknown } | { id: number; failure: Failure };
