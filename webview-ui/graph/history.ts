import { useEffect, useRef, useState } from 'preact/hooks';
import type { GraphHistory, GraphPoint } from '../../core/points/graph/model';
import { send, useMessage } from '../host';

export interface LoadedHistory {
  history: GraphHistory;
  status: 'waiting' | 'partial' | 'complete';
  /** The Points that have come since the page first had them all. */
  arrived: ReadonlySet<string>;
  failure?: string;
}

const NOTHING: LoadedHistory = { history: { points: [], branches: [] }, status: 'waiting', arrived: new Set() };

/** The history as the host last sent it. Only its very first part is shown before the others are in. */
export function useHistory(): LoadedHistory {
  const [loaded, setLoaded] = useState(NOTHING);
  const parts = useRef<GraphPoint[][]>([]);

  useMessage('history', ({ history: { points, branches }, start, more }) => {
    parts.current = start === 0 ? [points] : [...parts.current, points];
    const history = { branches, points: more ? points : parts.current.flat() };
    setLoaded((before) => {
      if (more) return before.status === 'waiting' ? { ...NOTHING, history, status: 'partial' } : before;
      return { history, status: 'complete', arrived: arrivals(before, history) };
    });
  });
  useMessage('failure', ({ message }) => setLoaded((before) => ({ ...before, failure: message })));
  useEffect(() => send({ type: 'ready' }), []);
  return loaded;
}

function arrivals(before: LoadedHistory, now: GraphHistory): ReadonlySet<string> {
  if (before.status !== 'complete') return before.arrived;
  const known = new Set(before.history.points.map(({ id }) => id));
  return new Set([...before.arrived, ...now.points.map(({ id }) => id).filter((id) => !known.has(id))]);
}
