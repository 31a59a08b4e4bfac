import type { GraphHistory, GraphPoint } from '../core/points/graph/model';
import type { FromReader, ToReader } from './reader/protocol';

/** An event that holds the text being looked for. */
export interface Match {
  id: string;
  event: number;
}

export type FromGraph =
  /** The page has loaded, as it does each time that it is shown. */
  | { type: 'ready' }
  /** The page has got a `select`. */
  | { type: 'received'; id: string }
  | { type: 'selected'; id: string }
  /** Empty text only stops the search under way. */
  | { type: 'find'; text: string }
  | { type: 'run'; action: 'compare' | 'continue' | 'saveSession' | 'showLog'; ids: string[] };

export type ToGraph =
  /** Points from `start` on. Parts arrive in order, and one that starts at 0 begins the history anew. */
  | { type: 'history'; history: GraphHistory; start: number; more: boolean }
  | { type: 'failure'; message: string }
  /** What was chosen in the Points view is not reported back as `selected`. */
  | { type: 'select'; id: string; event?: number; find?: string; fromView?: boolean }
  | { type: 'found'; text: string; matches: Match[]; more: boolean; problem?: string };

export type FromWebview = FromGraph | FromReader;

export type ToWebview = ToGraph | ToReader;

/** What the conditions of the editor's menus call a Point. A Savepoint that no Session made is forgotten by itself. */
export const viewItemOf = (kind: GraphPoint['kind'], session: string | undefined): string =>
  `point.${kind === 'savepoint' && session === undefined ? 'savepointAlone' : kind}`;
