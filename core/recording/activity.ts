import type { Repo } from '../git/repo';
import { toCairnError } from '../platform/errors';
import { oneLine } from '../platform/text';
import type { State } from '../state/declarations';
import { stateFile } from '../state/store';

/** What a source of hooks, Git or an agent, last did in this worktree. A hook cannot speak up, so `status` does for it. */
export interface Activity {
  recordedAt: string | null;
  failure: State<'lastFailure'> | null;
}

export const readActivity = (repo: Repo, source: string): Activity => ({
  recordedAt: stateFile(repo, 'lastRecorded', source).glance() ?? null,
  failure: stateFile(repo, 'lastFailure', source).glance() ?? null,
});

export const recordSuccess = (repo: Repo, source: string): Promise<void> =>
  stateFile(repo, 'lastRecorded', source).writeUnlessNewer(new Date().toISOString());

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
  return stateFile(repo, 'lastFailure', source).writeUnlessNewer(failure);
}
