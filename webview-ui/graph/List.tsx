import type { RefObject } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import { plural } from '../../core/platform/text';
import { Icon } from '../elements';
import { pressKey, rangeTo } from './keys';
import { lanesWidth, ROW_HEIGHT, spacingOf } from './Lanes';
import { pointMenu, Row } from './Row';
import { useScroll, useSlots } from './scroll';
import type { Graph } from './state';

interface ListProps {
  root: string;
  graph: Graph;
  list: RefObject<HTMLDivElement | null>;
  /** By row. */
  matches: Map<number, number>;
  onRead: () => void;
}

/** Rows drawn beyond each edge, so that scrolling shows no gap. */
const SPARE_ROWS = 8;

/** Only the rows in view are in the page. */
export function List({ root, graph, list, matches, onRead }: ListProps) {
  const { rows, positions, selection, arrived } = graph;
  const { first, count, onScroll, scrollTo } = useScroll(list, graph);
  const spacing = useMemo(() => spacingOf(rows), [rows]);
  const start = Math.max(0, first - SPARE_ROWS);
  const drawn = rows.slice(start, first + count + SPARE_ROWS);
  const slots = useSlots(drawn.map(({ point }) => point.id));
  const current = rows[positions.get(selection.current?.id ?? '') ?? -1]?.point;

  const seen = useRef(new Set<string>());
  const unseen = [...arrived].filter((id) => {
    if ((positions.get(id) ?? first) >= first) seen.current.add(id);
    return !seen.current.has(id);
  });

  const choose = (id: string, position: number, { shiftKey, ctrlKey, metaKey }: MouseEvent) => {
    const others = selection.ids.filter((each) => each !== id);
    const last = others.at(-1);
    if (shiftKey) graph.select({ id }, rangeTo(graph, position));
    else if (!ctrlKey && !metaKey) graph.select({ id });
    else if (!selection.ids.includes(id)) graph.select({ id }, [...others, id]);
    else if (last === undefined) graph.deselect();
    else graph.select({ id: last }, others);
  };
  const onKeyDown = (key: KeyboardEvent) => {
    if (!pressKey(graph, key, Math.max(1, count - 2), onRead)) return;
    key.preventDefault();
    key.stopPropagation();
  };

  return (
    <div class="point-list">
      <div class="columns" aria-hidden="true">
        <div class="column-point" style={{ paddingLeft: `${lanesWidth(spacing) + 6}px` }}>
          Point
        </div>
        <div class="column-agent">Agent</div>
        <div class="column-files">Files</div>
        <div class="column-author">Author</div>
        <div class="column-time">Time</div>
      </div>
      {unseen.length > 0 && (
        <button class="arrivals" onClick={() => scrollTo(0)}>
          <Icon name="arrow-up" />
          {plural(unseen.length, 'new Point')}
        </button>
      )}
      <div
        ref={list}
        class="point-rows"
        role="treegrid"
        tabIndex={0}
        aria-label="Points"
        aria-multiselectable="true"
        aria-busy={graph.status !== 'complete'}
        aria-rowcount={rows.length}
        aria-activedescendant={current && `row-${current.id}`}
        data-vscode-context={current && pointMenu(root, current, selection.ids)}
        onScroll={onScroll}
        onKeyDown={onKeyDown}
      >
        <div role="rowgroup" style={{ height: `${rows.length * ROW_HEIGHT}px` }}>
          {drawn.map((row, index) => (
            <Row
              key={slots[index]}
              row={row}
              position={start + index}
              spacing={spacing}
              selected={selection.ids.includes(row.point.id)}
              current={row.point === current}
              matches={matches.get(start + index) ?? 0}
              menu={pointMenu(root, row.point, selection.ids)}
              onChoose={(mouse) => choose(row.point.id, start + index, mouse)}
              onToggle={() => row.run && graph.toggleRun(row.run)}
            />
          ))}
        </div>
      </div>
    </div>
  );
}
