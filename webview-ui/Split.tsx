import type { ComponentChildren, TargetedPointerEvent } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useKept } from './host';

const NARROW = window.matchMedia('(max-width: 860px)');
const KEY_STEPS: Record<string, number> = { ArrowLeft: -2, ArrowUp: -2, ArrowRight: 2, ArrowDown: 2 };

/** Two panes with a sash between them: side by side, or stacked when the page is narrow. */
export function Split({ first, second }: { first: ComponentChildren; second: ComponentChildren }) {
  const area = useRef<HTMLElement>(null);
  const [stacked, setStacked] = useState(NARROW.matches);
  const [shares, setShares] = useKept('shares', { beside: 58, stacked: 46 });
  const way = stacked ? 'stacked' : 'beside';
  const resize = (percent: number) => setShares({ ...shares, [way]: Math.max(20, Math.min(80, percent)) });
  useLayoutEffect(() => {
    NARROW.onchange = () => setStacked(NARROW.matches);
  }, []);

  const drag = ({ currentTarget, pointerId, clientX, clientY }: TargetedPointerEvent<HTMLElement>) => {
    const box = area.current?.getBoundingClientRect();
    if (!box || !currentTarget.hasPointerCapture(pointerId)) return;
    resize(100 * (stacked ? (clientY - box.top) / box.height : (clientX - box.left) / box.width));
  };
  return (
    <main ref={area} class={`split ${way}`}>
      <div
        class="graph-pane"
        data-vscode-context='{"preventDefaultContextMenuItems":true}'
        style={{ flexBasis: `${second ? shares[way] : 100}%` }}
      >
        {first}
      </div>
      {second && (
        <div
          class="sash"
          role="separator"
          tabIndex={0}
          aria-label="Size of the graph"
          aria-orientation={stacked ? 'horizontal' : 'vertical'}
          aria-valuenow={Math.round(shares[way])}
          onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
          onPointerMove={drag}
          onKeyDown={({ key }) => resize(shares[way] + (KEY_STEPS[key] ?? 0))}
        />
      )}
      {second}
    </main>
  );
}
