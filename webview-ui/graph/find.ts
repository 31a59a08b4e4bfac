import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { phrasePattern } from '../../core/points/phrase';
import { send, useKept, useMessage } from '../host';
import type { ToGraph } from '../protocol';
import type { Graph, ReaderTarget } from './state';

type Found = Extract<ToGraph, { type: 'found' }>;

export interface Find {
  text: string;
  setText: (text: string) => void;
  /** Undefined until the host has answered for this text. */
  found: Found | undefined;
  places: ReaderTarget[];
  /** Which of the places is selected, or -1. */
  index: number;
  /** How many places each row holds. */
  byRow: Map<number, number>;
  step: (by: 1 | -1) => void;
}

const TYPING_MS = 200;

/** In the graph's order, less what its filter hides. A title or an id counts where no event of that Point does. */
function placesOf({ history, positions }: Graph, { text, matches }: Found): ReaderTarget[] {
  const events = new Map<string, number[]>();
  for (const { id, event } of matches) events.set(id, [event, ...(events.get(id) ?? [])]);
  const wanted = text.toLowerCase();
  const phrase = phrasePattern(text);
  const isId = /^[0-9a-f]{6,}$/.test(wanted);
  return history.points.flatMap(({ id, title, link }): ReaderTarget[] => {
    if (!positions.has(id)) return [];
    const named = title.search(phrase) >= 0 || (isId && [id, link?.commit].some((each) => each?.startsWith(wanted)));
    return events.get(id)?.map((event) => ({ id, event })) ?? (named ? [{ id }] : []);
  });
}

export function useFind(graph: Graph): Find {
  const [text, keepText] = useKept('find', '');
  const [answer, setAnswer] = useState<Found>();
  /** Typing jumps to the first match. Searching again because the history grew must not. */
  const typed = useRef(false);
  const found = answer?.text === text ? answer : undefined;
  const places = useMemo(() => (found ? placesOf(graph, found) : []), [found, graph.positions]);
  const { current } = graph.selection;
  const index = places.findIndex(({ id, event }) => id === current?.id && event === current.event);
  const byRow = useMemo(() => {
    const counts = new Map<number, number>();
    for (const row of places.map(({ id }) => graph.positions.get(id) ?? -1))
      counts.set(row, (counts.get(row) ?? 0) + 1);
    return counts;
  }, [places]);

  const step = (by: 1 | -1) => {
    const place = places.at((index < 0 && by < 0 ? -1 : index + by) % places.length);
    if (place) graph.select(place);
  };
  const setText = (next: string) => {
    typed.current = true;
    keepText(next);
  };

  useMessage('found', setAnswer);
  useEffect(() => {
    const timer = setTimeout(() => send({ type: 'find', text }), TYPING_MS);
    return () => clearTimeout(timer);
  }, [text, graph.history]);
  useEffect(() => {
    if (!found || !typed.current) return;
    typed.current = false;
    const place = places[Math.max(0, index)];
    if (place) graph.select(place);
  }, [found]);

  return { text, setText, found, places, index, byRow, step };
}
