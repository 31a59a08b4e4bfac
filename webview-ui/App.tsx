import { useEffect, useMemo, useRef } from 'preact/hooks';
import { Icon } from './elements';
import { useFind } from './graph/find';
import { Footer } from './graph/Footer';
import { List } from './graph/List';
import { useGraph, type Graph } from './graph/state';
import { Toolbar } from './graph/Toolbar';
import { send } from './host';
import { Reader } from './reader/Reader';
import { Split } from './Split';

export function App({ root }: { root: string }) {
  const graph = useGraph();
  const find = useFind(graph);
  const list = useRef<HTMLDivElement>(null);
  const pane = useRef<HTMLElement>(null);
  const { current } = graph.selection;
  const problem = graph.failure ?? find.found?.problem;

  const focusList = () => list.current?.focus();
  const focusReader = () => (pane.current?.querySelector<HTMLElement>('[tabindex="0"]') ?? pane.current)?.focus();
  useEffect(() => {
    // The editor focuses the page, and the keys should then work without a click.
    const claim = () => document.activeElement === document.body && focusList();
    if (document.hasFocus()) claim();
    window.addEventListener('focus', claim);
    return () => window.removeEventListener('focus', claim);
  }, []);

  const highlight = current?.find ?? find.found?.text;
  // The same element each time, so that scrolling or typing does not render the reader again.
  const reader = useMemo(
    () => current && <Reader point={current.id} event={current.event} find={highlight} />,
    [current, highlight],
  );

  return (
    <Split
      first={
        <>
          <Toolbar graph={graph} find={find} onLeave={focusList} />
          {problem && <Problem text={problem} />}
          {graph.status === 'complete' && graph.rows.length === 0 && <Empty graph={graph} />}
          <List root={root} graph={graph} list={list} matches={find.byRow} onRead={focusReader} />
          <Footer graph={graph} />
        </>
      }
      second={
        reader && (
          <section
            ref={pane}
            class="reader-pane"
            aria-label="Reader"
            tabIndex={-1}
            onKeyDown={({ key }) => key === 'Escape' && focusList()}
          >
            {reader}
          </section>
        )
      }
    />
  );
}

function Problem({ text }: { text: string }) {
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
function Empty({ graph }: { graph: Graph }) {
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
