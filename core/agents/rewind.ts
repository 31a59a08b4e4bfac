import type { Extent } from './events';

/** Removes what a rewind is known to have undone. */
export function takeBack<Item extends { id: string; prompt: boolean }>(
  earlier: Item[],
  { from, after, prompts = 0 }: Extent = {},
): Item[] {
  const indexOf = (name?: string) => earlier.findLastIndex(({ id }) => id === name);
  const [first, last] = [indexOf(from), indexOf(after)];
  if (first >= 0) return earlier.splice(first);
  if (last >= 0 || after === '') return earlier.splice(last + 1);
  const [oldest] = prompts > 0 ? earlier.filter(({ prompt }) => prompt).slice(-prompts) : [];
  return oldest ? earlier.splice(earlier.lastIndexOf(oldest)) : [];
}
