import type { Point } from '../points/log';

/** One Session's share of some Points. */
export interface SessionSummary {
  /** `<agent>/<id>` */
  key: string;
  agent: string;
  id: string;
  title: string;
  points: number;
}

export function sessionKey({ manifest }: Point): string | undefined {
  return manifest?.source ? `${manifest.source.agent}/${manifest.source.session}` : undefined;
}

/** Takes Points newest first, and gives each Session the title of its oldest. */
export function summarizeSessions(points: Point[]): SessionSummary[] {
  const sessions = new Map<string, SessionSummary>();
  for (const point of points) {
    const [key, source] = [sessionKey(point), point.manifest?.source];
    if (key === undefined || !source) continue;
    const count = (sessions.get(key)?.points ?? 0) + 1;
    sessions.set(key, { key, agent: source.agent, id: source.session, title: point.title, points: count });
  }
  return [...sessions.values()];
}
