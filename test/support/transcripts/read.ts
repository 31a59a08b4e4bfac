import { newTally } from '../../../core/agents/profile';
import { identifySession, readSession } from '../../../core/agents/read';
import type { Session, SessionEvent } from '../../../core/agents/session';

/** One read of a transcript. The position comes back as it would from a Point: through JSON. */
export async function readTranscript(source: string | Session, from?: unknown) {
  const session = typeof source === 'string' ? await identifySession(source) : source;
  const tally = newTally();
  const events: SessionEvent[] = [];
  const batches = readSession(session, from, tally);
  let next = await batches.next();
  for (; !next.done; next = await batches.next()) events.push(...next.value);
  return { session, events, tally, position: JSON.parse(JSON.stringify(next.value)) as unknown };
}

/** Events as a test can list them. */
export const outline = (events: SessionEvent[]) =>
  events.map(({ role, type, text, subagent }) => `${subagent ? '  ' : ''}${type === 'message' ? role : type}: ${text}`);
