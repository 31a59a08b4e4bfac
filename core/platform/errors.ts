import type { Action, Advice } from './actions';

interface Options {
  hint?: string | undefined;
  next?: Action | Action[] | undefined;
  cause?: unknown;
}

/** A refusal or failure that the user can act on. Each host words its advice. */
export class CairnError extends Error implements Advice {
  override readonly name = 'CairnError';
  /** Stable and kebab-case: scripts and hosts match on it. */
  readonly code: string;
  readonly hint: string | undefined;
  readonly next: Action[] | undefined;

  constructor(code: string, message: string, options: Options = {}) {
    super(message, { cause: options.cause });
    this.code = code;
    this.hint = options.hint;
    this.next = options.next && [options.next].flat();
  }
}

/** Whether an error from the system or from Cairn has one of these codes. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' && codes.includes(error.code);
}

export const isMissing = (error: unknown): boolean => hasCode(error, 'ENOENT', 'ENOTDIR');

export const isReadOnly = (error: unknown): boolean => hasCode(error, 'EROFS', 'EACCES', 'EPERM', 'read-only');

export function diskFull(cause: unknown): CairnError {
  return new CairnError('disk-full', 'The disk is full.', { hint: 'Free some space, then try again.', cause });
}

export function readOnly(cause: Error): CairnError {
  return new CairnError('read-only', `Cairn is not allowed to write here: ${cause.message}`, {
    next: { action: 'allow-writing' },
    cause,
  });
}

/** Gives any thrown value the one shape that hosts show. */
export function toCairnError(error: unknown): CairnError {
  if (error instanceof CairnError) return error;
  if (hasCode(error, 'ENOSPC', 'EDQUOT')) return diskFull(error);
  if (error instanceof Error && hasCode(error, 'EROFS')) return readOnly(error);
  return new CairnError('unexpected', error instanceof Error ? error.message : String(error), { cause: error });
}
