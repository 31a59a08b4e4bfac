import { plural } from '../platform/text';
import { MAX_QUOTE } from './digest';
import { cite } from './markdown';

export interface Item {
  address: string;
  /** Items that fit are shown in this order. */
  order: number;
  /** How many characters it quotes at first. */
  limit: number;
  render: (limit: number) => string;
}

export interface Section {
  title: string;
  /** The part of the room that it may take before every section has had a turn. */
  share: number;
  /** The most important first. */
  items: Item[];
  /** How many the history holds, if that is more. */
  total?: number;
  /** Its items are the lines of a list, not paragraphs. */
  list?: boolean;
}

interface Draft {
  section: Section;
  texts: string[];
  size: number;
}

const SHORTEST_QUOTE = 40;

/** As much of the sections as `room` holds. Each section says what it left out. */
export function fitSections(sections: Section[], room: number, sizeOf: (text: string) => number): string {
  const drafts = sections.map((section): Draft => ({ section, texts: [], size: 0 }));
  let free = room;

  /** Adds the next item if the section then takes no more than `allowed`. */
  function grow(draft: Draft, allowed: number): boolean {
    const item = draft.section.items[draft.texts.length];
    if (!item) return false;
    for (let { limit } = item; ; limit = Math.floor(limit * 0.7)) {
      const texts = [...draft.texts, item.render(limit)];
      const size = sizeOf(render(draft.section, texts));
      if (size <= Math.min(allowed, draft.size + free)) {
        free -= size - draft.size;
        Object.assign(draft, { texts, size });
        return true;
      }
      // Only a section's first item is worth having in a shorter form.
      if (draft.texts.length > 0 || limit < SHORTEST_QUOTE) return false;
    }
  }

  /** Quotes more of the items, `factor` times as much as at first, while the section takes no more than `allowed`. */
  function lengthen(draft: Draft, allowed: number, factor: number): void {
    for (const [at, shorter] of draft.texts.entries()) {
      const item = draft.section.items[at];
      const text = item?.render(Math.min(MAX_QUOTE, item.limit * factor)) ?? shorter;
      const added = sizeOf(text) - sizeOf(shorter);
      if (added <= 0 || added > Math.min(allowed - draft.size, free)) continue;
      draft.texts[at] = text;
      draft.size += added;
      free -= added;
    }
  }

  // One item each, then each section's share, then whatever is left.
  for (const draft of drafts) grow(draft, room);
  for (const scale of [0.5, 1, 2, 4, Infinity]) {
    for (const draft of drafts) {
      const allowed = room * draft.section.share * scale;
      while (grow(draft, allowed));
      if (draft.texts.length < draft.section.items.length) continue;
      for (const factor of [2, 4, 8, 16]) lengthen(draft, allowed, factor);
    }
  }
  return drafts.map(({ section, texts }) => (texts.length > 0 ? render(section, texts) : '')).join('');
}

function render({ title, items, total = 0, list }: Section, texts: string[]): string {
  const shown = texts.map((text, at) => ({ text, order: items[at]?.order ?? 0 })).sort((a, b) => a.order - b.order);
  const missing = Math.max(total, items.length) - texts.length;
  const next = new Set(items.slice(texts.length, texts.length + 4).map(({ address }) => cite(address)));
  const where = next.size > 0 ? `; see ${[...next].join(', ')}` : '';
  const rest = missing > 0 ? `\nLeft out: ${plural(missing, 'more', 'more')}${where}.\n` : '';
  return `\n## ${title}\n\n${shown.map(({ text }) => text).join(list ? '\n' : '\n\n')}\n${rest}`;
}
