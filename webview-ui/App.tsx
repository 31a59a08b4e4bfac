import { useEffect, useState } from 'preact/hooks';
import type { GraphPoint } from '../core/points/graph/model';
import { send, useMessage } from './host';
import { Reader } from './reader/Reader';

export function App({ root }: { root: string }) {
  const [points, setPoints] = useState<GraphPoint[]>([]);
  const [selected, select] = useState<{ id: string; event?: number; find?: string }>();
  useMessage('history', ({ history, start }) => start === 0 && setPoints(history.points));
  useMessage('select', select);
  useEffect(() => send({ type: 'ready' }), []);
  return (
    <main class="split" title={root}>
      <div role="grid" aria-label="Points">
        {points.map(({ id, title }) => (
          <div role="row" key={id} data-id={id} onClick={() => select({ id })}>
            {title}
          </div>
        ))}
      </div>
      <section class="reader-pane" aria-label="Reader">
        {selected && <Reader point={selected.id} event={selected.event} find={selected.find} />}
      </section>
    </main>
  );
}
