import { statePath, type Repo } from '../git/repo';
import type { Advice } from '../platform/actions';
import { toCairnError } from '../platform/errors';
import { readState, writeState } from '../platform/files';
import { oneLine } from '../platform/text';

/** What a source of hooks, Git or an agent, last did in this worktree. A hook cannot speak up, so `status` does for it. */
export interface Activity {
  recordedAt: string | null;
  failure: ({ at: string; event: string; code: string; message: string } & Advice) | null;
}

// A file for each fact, so that no writer needs a lock.
const path = (repo: Repo, source: string, fact: keyof Activity) =>
  statePath(repo, 'activity', `${source}.${fact}.json`);

export async function readActivity(repo: Repo, source: string): Promise<Activity> {
  const [recordedAt = null, failure = null] = await Promise.all([
    readState<string>(path(repo, source, 'recordedAt')),
    readState<Activity['failure']>(path(repo, source, 'failure')),
  ]);
  return { recordedAt, failure };
}

export const recordSuccess = (repo: Repo, source: string): Promise<void> =>
  writeState(path(repo, source, 'recordedAt'), new Date().toISOString());

export async function recordFailure(repo: Repo, source: string, event: string, error: unknown): Promise<void> {
  const { redact } = await import('../redaction/redact');
  const { code, message, hint, next } = toCairnError(error);
  const failure = {
    at: new Date().toISOString(),
    event,
    code,
    message: oneLine(redact(message).text, 500),
    hint,
    next,
  };
  return writeState(path(repo, source, 'failure'), failure);
}
