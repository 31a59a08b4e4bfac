import { callsUnnamed, mayBeCalling, namedByEnvironment, profileOf } from '../agents/profiles';
import type { Repo } from '../git/repo';
import { CairnError, hasCode, toCairnError } from '../platform/errors';
import { chooseSession } from '../recording/choose';
import { latestTurn, type Turn } from '../recording/turn';
import { listSpans, listUnderWay, type Span } from '../recording/under-way';

export interface Caller {
  /** A Session's id or its start, alone or as `AGENT/ID`. */
  session?: string;
  /** For a host that knows. Otherwise the environment tells. */
  by?: 'agent' | 'person';
}

const isUnmarked = (span: Span) => profileOf(span.agent)?.shell?.isUnmarked?.(span);

export async function isAgent(repo: Repo, { by }: Caller): Promise<boolean> {
  if (by) return by === 'agent';
  return namedByEnvironment().length > 0 || callsUnnamed() || (await listUnderWay(repo)).some(isUnmarked);
}

/** The calling Session's latest turn. When no Session is calling, this worktree's. */
export async function turnToJudge(repo: Repo, { session, by }: Caller): Promise<Turn | undefined> {
  if (session !== undefined) return latestTurn(repo, await idOf(repo, session));
  if (by === 'person') return latestTurn(repo);
  const named = namedByEnvironment();
  const unnamed = by === 'agent' || callsUnnamed() ? await listUnderWay(repo) : [];
  const underWay = unnamed.filter(mayBeCalling);
  if (named.length === 0 && underWay.length > 1) {
    const names = underWay.map(({ agent, id }) => `${agent}/${id}`).join(', ');
    throw new CairnError('ambiguous-session', `Several Sessions have a turn under way: ${names}.`, {
      next: [{ action: 'name-session' }],
    });
  }
  if (named.length + underWay.length === 0) return latestTurn(repo);
  const turns = [...named, ...underWay].map(({ id }) => latestTurn(repo, id));
  // Of agents inside one another, the innermost began last.
  return turns.flatMap((turn) => turn ?? []).sort((a, b) => b.startedAt - a.startedAt)[0];
}

async function idOf(repo: Repo, session: string): Promise<string> {
  // A turn can begin before its transcript exists.
  const span = listSpans(repo).find(({ agent, id }) => session === id || session === `${agent}/${id}`);
  if (span) return span.id;
  try {
    return (await chooseSession(repo, { session, newest: false }))?.session.id ?? session;
  } catch (cause) {
    if (!hasCode(cause, 'unknown-session')) throw cause;
    // A transcript alone holds no baseline, so the usual hint to name one does not apply.
    throw new CairnError('unknown-session', toCairnError(cause).message, {
      next: [{ action: 'list-sessions' }, { action: 'name-session' }],
      cause,
    });
  }
}
