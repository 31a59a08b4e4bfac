import { useRef } from 'preact/hooks';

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
