import { send } from '../host';
import { Icon } from '../Icon';
import type { Graph } from './state';

export function Problem({ text }: { text: string }) {
  return (
    <div class="graph-problem" role="alert">
      <Icon name="warning" />
      <span>{text}</span>
      <button class="action secondary" onClick={() => send({ type: 'run', action: 'showLog', ids: [] })}>
        Show Log
      </button>
    </div>
  );
}

/** Why there are no rows, and the way out. */
export function Empty({ graph }: { graph: Graph }) {
  return graph.history.points.length > 0 ? (
    <div class="graph-empty">
      <p>No Point passes these filters.</p>
      <button class="action" onClick={() => graph.setFilter({})}>
        Clear Filters
      </button>
    </div>
  ) : (
    <div class="graph-empty">
      <h2>No Points yet</h2>
      <p>Each turn of a connected agent appears here, and so does each Session or Savepoint that you save.</p>
      <button class="action" onClick={() => send({ type: 'run', action: 'saveSession', ids: [] })}>
        Save Session
      </button>
    </div>
  );
}
