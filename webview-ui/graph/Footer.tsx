import { plural } from '../../core/platform/text';
import { KIND_NAMES } from '../../core/points/graph/model';
import { send } from '../host';
import { Mark } from './Mark';
import type { Graph } from './state';

const EXPLAINED = ['turn', 'stash', 'savepoint', 'commit'] as const;

function count({ history, positions, status }: Graph): string {
  if (status !== 'complete') return 'Loading…';
  const all = plural(history.points.length, 'Point');
  return positions.size < history.points.length ? `${positions.size.toLocaleString('en')} of ${all}` : all;
}

/** What the marks mean, or what can be done with several Points. */
export function Footer({ graph }: { graph: Graph }) {
  const { ids } = graph.selection;
  if (ids.length > 1) {
    return (
      <div class="graph-footer">
        <span role="status">{plural(ids.length, 'Point')} selected</span>
        <span class="spring" />
        {ids.length === 2 && (
          <button class="action secondary" onClick={() => send({ type: 'run', action: 'compare', ids })}>
            Compare Files
          </button>
        )}
        <button class="action" onClick={() => send({ type: 'run', action: 'continue', ids })}>
          Continue from {ids.length === 2 ? 'Both' : 'All'}…
        </button>
      </div>
    );
  }
  return (
    <div class="graph-footer">
      {EXPLAINED.map((kind) => (
        <span class="legend" aria-hidden="true">
          <svg class="mark" viewBox="-9 -9 18 18">
            <Mark kind={kind} />
          </svg>
          {KIND_NAMES[kind]}
        </span>
      ))}
      <span class="legend" aria-hidden="true">
        <svg viewBox="0 0 18 18">
          <path class="line loose" d="M0 9h18" />
        </svg>
        Loose
      </span>
      <span class="spring" />
      <span>{count(graph)}</span>
    </div>
  );
}
