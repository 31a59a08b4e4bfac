import { agentName } from '../agents/profiles';
import type { Repo } from '../git/repo';
import { toCairnError } from '../platform/errors';
import { oneLine, quotePath, someOf, timeAgo } from '../platform/text';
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

const SHOWN_MS = 7 * 24 * 60 * 60_000;

/** The latest turn near this worktree that no repository could record, if that was this week. */
export function unrecordedTurn(repo: Repo): State<'unrecorded'> | undefined {
  const turn = stateFile(repo, 'unrecorded').glance();
  return turn && Date.now() - Date.parse(turn.at) < SHOWN_MS ? turn : undefined;
}

export const describeUnrecorded = ({ at, agent, folder, files }: State<'unrecorded'>): string =>
  files.length > 0
    ? `${agentName(agent)} changed files that are in no repository, ${timeAgo(at)}: ${someOf(files.map(quotePath))}.`
    : `A turn of ${agentName(agent)} in ${quotePath(folder)}, ${timeAgo(at)}, changed no repository's files. Start the agent in a repository to have every turn recorded.`;
