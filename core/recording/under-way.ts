import { agentName } from '../agents/profiles';
import { growthOf } from '../agents/read';
import type { Session } from '../agents/session';
import type { Repo } from '../git/repo';
import type { State } from '../state/declarations';
import { stateFile } from '../state/store';

/** The time during which a Session had a turn under way in this worktree. */
export type Span = State<'spans'>[number];

/** An interrupted turn fires no hook, so it counts as over once its Session has not grown for this long. */
const SILENCE_MS = 30 * 60_000;
const KEPT_SPANS = 200;

/** Oldest first. */
export const listSpans = (repo: Repo): Span[] => stateFile(repo, 'spans').glance() ?? [];

async function endOf(span: Span): Promise<number> {
  return span.to ?? Math.max(span.from, (await growthOf(span))?.at ?? 0) + SILENCE_MS;
}

async function lastingUntil(time: number, spans: Span[]): Promise<Span[]> {
  const ends = await Promise.all(spans.map(endOf));
  return spans.filter((_, index) => (ends[index] ?? 0) >= time);
}

export async function listUnderWay(repo: Repo): Promise<Span[]> {
  const open = listSpans(repo).filter(({ to }) => to === undefined);
  return lastingUntil(Date.now(), open);
}

/** For whoever is about to change the files under an agent's hands. */
export async function underWayWarnings(repo: Repo): Promise<string[]> {
  const agents = new Set((await listUnderWay(repo)).map(({ agent }) => agentName(agent)));
  return [...agents].map(
    (agent) => `${agent} has a turn under way here, and may go on from the files as it last read them.`,
  );
}

/** The other Sessions that had a turn under way at any time between these two, each once. */
export async function othersActive(repo: Repo, id: string, from: number, to = Date.now()): Promise<Span[]> {
  const begun = listSpans(repo).filter((span) => span.id !== id && span.from <= to);
  const spans = await lastingUntil(from, begun);
  return [...new Map(spans.map((span) => [span.id, span])).values()];
}

/** Ends the Session's turn under way, if it has one, and with `begin` starts its next. */
export function recordSpan(
  repo: Repo,
  { agent, id, path }: Pick<Session, 'agent' | 'id' | 'path'>,
  edge: 'begin' | 'end',
): Promise<void> {
  return stateFile(repo, 'spans').update(async (known = []) => {
    const now = Date.now();
    const spans = [...known];
    for (const span of spans) if (span.id === id) span.to = Math.min(await endOf(span), now);
    if (edge === 'begin') spans.push({ agent, id, path, from: now });
    return spans.slice(-KEPT_SPANS);
  });
}
