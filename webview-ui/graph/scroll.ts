import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useKept } from '../host';
import { ROW_HEIGHT } from './Lanes';
import type { Graph } from './state';

/** The place in the list is kept as a Point, not in pixels, so rows can come and go above it. Null is the very top. */
type Anchor = { id: string; offset: number } | null;

/** The rows in view: the first, and how many fit. */
export function useScroll(list: RefObject<HTMLElement | null>, { rows, positions, target }: Graph) {
  const [anchor, setAnchor] = useKept<Anchor>('anchor', null);
  const [height, setHeight] = useState(window.innerHeight);
  const position = anchor ? positions.get(anchor.id) : undefined;
  const top = anchor && position !== undefined ? position * ROW_HEIGHT + anchor.offset : 0;

  const onScroll = () => {
    const now = list.current?.scrollTop ?? 0;
    const id = rows[Math.floor(now / ROW_HEIGHT)]?.point.id;
    if (now !== top) setAnchor(now > 0 && id ? { id, offset: now % ROW_HEIGHT } : null);
  };
  const scrollTo = (to: number) => {
    list.current?.scrollTo({ top: to });
    onScroll();
  };
  /** Scrolls as little as it can to a neighbour, and puts a far row in the middle. */
  const reveal = (id: string | undefined) => {
    const row = positions.get(id ?? '');
    if (row === undefined || !list.current) return;
    const { scrollTop, clientHeight } = list.current;
    const nearest = Math.min(row * ROW_HEIGHT, Math.max(scrollTop, (row + 1) * ROW_HEIGHT - clientHeight));
    scrollTo(Math.abs(nearest - scrollTop) > clientHeight ? row * ROW_HEIGHT - clientHeight / 2 : nearest);
  };

  useLayoutEffect(() => scrollTo(top), [rows]);
  useLayoutEffect(() => reveal(target?.id), [target]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setHeight(list.current?.clientHeight ?? 0));
    if (list.current) observer.observe(list.current);
    return () => observer.disconnect();
  }, []);

  return { first: Math.floor(top / ROW_HEIGHT), count: Math.ceil(height / ROW_HEIGHT), onScroll, scrollTo };
}

/**
 * A key for each id: the one that it had, else one that a departed id left. Rows that scroll in thus reuse the elements
 * of those that scrolled out. Collecting thousands of discarded rows would stall the page.
 */
export function useSlots(ids: string[]): number[] {
  const held = useRef(new Map<string, number>());
  const taken = new Set(ids.map((id) => held.current.get(id)));
  let next = 0;
  const free = () => {
    while (taken.has(next)) next++;
    return next++;
  };
  held.current = new Map(ids.map((id) => [id, held.current.get(id) ?? free()]));
  return [...held.current.values()];
}
