import type { RefObject } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { keep, recall } from '../host';

/** Not those of a subagent or of an accepted turn. */
const OWN_ROWS = ':scope > * > .thread > [data-line]';

/** Where someone was reading: the topmost row, and how far below the top of the view it began. */
export interface ScrollAnchor {
  line: number;
  offset: number;
}

/** The place that was kept for this view of a Point, before the page was hidden or the window reloaded. */
export function keptAnchor(view: string): ScrollAnchor | undefined {
  const kept = recall('reader') as { view: string; place?: ScrollAnchor } | undefined;
  return kept?.view === view ? kept.place : undefined;
}

export function keepAnchor(view: string, reader: HTMLElement): void {
  const { top } = reader.getBoundingClientRect();
  const rows = [...reader.querySelectorAll<HTMLElement>(OWN_ROWS)];
  const row = reader.scrollTop > 0 ? rows.find((each) => each.getBoundingClientRect().bottom > top) : undefined;
  keep('reader', {
    view,
    place: row && { line: Number(row.dataset.line), offset: row.getBoundingClientRect().top - top },
  });
}

export function returnTo(reader: HTMLElement, { line, offset }: ScrollAnchor): void {
  const row = reader.querySelector(`${OWN_ROWS}[data-line="${line}"]`);
  if (row) reader.scrollTop += row.getBoundingClientRect().top - reader.getBoundingClientRect().top - offset;
}

/**
 * Brings an event into view, and then find's match in it. Its page, its subagent's page and the rest of its text
 * arrive one after another, so this follows the changes until it has the match or the user takes over.
 */
export function useJump(view: RefObject<HTMLElement | null>, line: number | undefined, find: string | undefined): void {
  useLayoutEffect(() => {
    const reader = view.current;
    if (!reader || line === undefined) return;
    const done = new AbortController();
    const follow = () => {
      const event = reader.querySelector(`[aria-current][data-line="${line}"]`);
      const match = event?.querySelector('mark');
      const fits = !!event && event.clientHeight < reader.clientHeight;
      (match ?? event)?.scrollIntoView({ block: match || fits ? 'center' : 'start', inline: 'nearest' });
      if (event && (match || !find)) done.abort();
    };
    const observer = new MutationObserver(follow);
    observer.observe(reader, { childList: true, subtree: true });
    done.signal.addEventListener('abort', () => observer.disconnect());
    for (const input of ['wheel', 'pointerdown', 'keydown']) {
      reader.addEventListener(input, () => done.abort(), { signal: done.signal, passive: true });
    }
    follow();
    return () => done.abort();
  }, [line, find]);
}

/** Whether the block that stands in for unloaded rows has come near the view. */
export function useNear(): { blank: RefObject<HTMLDivElement | null>; near: boolean } {
  const blank = useRef<HTMLDivElement>(null);
  const [near, setNear] = useState(false);
  useEffect(() => {
    if (!blank.current) return;
    let timer: number;
    // Dragging the scroll bar passes many pages that nobody will read.
    const observer = new IntersectionObserver(
      (entries) => {
        clearTimeout(timer);
        if (entries.at(-1)?.isIntersecting) timer = window.setTimeout(() => setNear(true), 60);
      },
      { root: blank.current.closest('.reader'), rootMargin: '600px' },
    );
    observer.observe(blank.current);
    return () => {
      clearTimeout(timer);
      observer.disconnect();
    };
  }, []);
  return { blank, near };
}

/** The arrow keys move between files and events. */
export function stepThrough(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  const { key, currentTarget: reader, altKey, ctrlKey, metaKey, shiftKey } = event;
  const from = event.target as HTMLElement;
  if ((key !== 'ArrowDown' && key !== 'ArrowUp') || altKey || ctrlKey || metaKey || shiftKey) return;
  if (from.localName === 'pre') return;
  const down = key === 'ArrowDown';
  const view = reader.getBoundingClientRect();
  const stops = [...reader.querySelectorAll<HTMLElement>('[data-stop]')];
  const current = from.closest('[data-stop]')?.getBoundingClientRect();
  // The rest of a long message scrolls into view before the next one is taken.
  if (current && (down ? current.bottom > view.bottom + 1 : current.top < view.top - 1)) return;
  const side = down ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const next =
    from === reader
      ? stops.find((stop) => stop.getBoundingClientRect().bottom > view.top)
      : (down ? stops : stops.reverse()).find((stop) => from.compareDocumentPosition(stop) & side);
  if (!next) return;
  event.preventDefault();
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: 'nearest' });
}
