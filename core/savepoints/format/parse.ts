import { findDamagedMarker } from './damaged-marker';
import type { Field, Marker, MarkerEntry, SavepointDocument, Section } from './document';
import { asksNothing, BLOCKER, FILES_TO_INSPECT, REQUIRED_READING, SECTIONS } from './fields';
import { rangeOf, restOfLine, splitLines, type Line } from './lines';
import { isMarkerKey, MARKER_END, MARKER_START } from './marker';
import { citedDetails, listedPaths } from './mentions';

/** Reads any text, in linear time. What is wrong with it is for the linter to say. */
export function parseSavepoint(text: string): SavepointDocument {
  const lines = splitLines(text);
  const blocks = withDamagedMarker(lines, readBlocks(lines));
  const sections: Section[] = [];
  const fields: Field[] = [];
  const numberedFields: Field[] = [];
  const blockers: Field[] = [];
  let section: Section | undefined;

  for (const block of blocks) {
    if (block.kind === 'heading' && block.level === 2) {
      section = { title: block.title, heading: rangeOf(block.first), range: rangeOf(block.first) };
      sections.push(section);
    }
    if (section) section.range.end = block.last.end;
    const field = block.kind === 'item' ? readField(block, section) : undefined;
    if (field) (block.kind === 'item' && block.numbered ? numberedFields : fields).push(field);
    const blocker = field?.label === BLOCKER ? field : readLooseBlocker(block, section);
    if (blocker) blockers.push(blocker);
  }

  const markers = blocks.flatMap((block) => readMarker(block) ?? []);
  const lists = [...numberedFields, ...fields].filter(({ label }) => label === FILES_TO_INSPECT);
  const list = lists.find((field) => field.section === REQUIRED_READING) ?? lists[0];
  const unclosed = blocks.find((block) => block.kind === 'fence' && !block.closed && !readMarker(block));
  return {
    text,
    lines,
    sections,
    fields,
    numberedFields,
    blockers,
    marker: markers.at(-1),
    earlierMarkers: markers.slice(0, -1),
    details: blocks.flatMap(proseLines).flatMap(citedDetails),
    filesToInspect: listedPaths(list?.lines ?? []),
    unclosedFence: unclosed && { opening: rangeOf(unclosed.first), end: unclosed.last.end },
  };
}

/** Where no marker is whole, what is left of one counts, so that it is mended and not joined by a second. */
function withDamagedMarker(lines: Line[], blocks: Block[]): Block[] {
  const marker = blocks.flatMap((block) => readMarker(block) ?? []).at(-1);
  const span = marker?.hasStart && marker.hasEnd && marker.fenced ? undefined : findDamagedMarker(lines);
  if (!span) return blocks;
  const body = lines.slice(span[0], span[1] + 1);
  const [first, last] = [body[0], body.at(-1)];
  if (!first || !last) return blocks;
  const quotes = (block: Block): boolean =>
    block.kind === 'fence' && block.closed && block.first.start < first.start && block.last.end >= last.end;
  if (blocks.some(quotes)) return blocks;
  return [
    ...readBlocks(lines.slice(0, span[0])),
    { kind: 'bare-marker', body, first, last },
    ...readBlocks(lines.slice(span[1] + 1)),
  ];
}

function proseLines(block: Block): Line[] {
  if (block.kind === 'item') return [block.first, ...block.body];
  return block.kind === 'text' ? [block.first] : [];
}

/** `BLOCKERS:` at the margin is a piece of a marker. */
const LOOSE_BLOCKER = /^([-*+]\s+|(?!BLOCKERS:))([*_]{0,2}(?:[Bb]lockers?|BLOCKERS?)[*_]{0,2}:[*_]{0,2})/;

function readLooseBlocker(block: Block, section: Section | undefined): Field | undefined {
  if (block.kind !== 'item' && block.kind !== 'text') return undefined;
  const [, bullet = '', label] = LOOSE_BLOCKER.exec(block.first.text) ?? [];
  if (label === undefined) return undefined;
  const field = readField({ body: [], ...block, bulletWidth: bullet.length }, section, label.length - 1);
  return field && !asksNothing(field.value) ? field : undefined;
}

type Item = Pick<Block & { kind: 'item' }, 'first' | 'last' | 'body' | 'bulletWidth'>;

function readField(item: Item, section: Section | undefined, labelLength?: number): Field | undefined {
  const content = restOfLine(item.first, item.bulletWidth);
  const colon = labelLength ?? content.text.search(/:(?:\s|$)/);
  if (colon < 1) return undefined;
  const opening = restOfLine(content, colon + 1);
  const indent = item.body.reduce(
    (least, { text }) => (text === '' ? least : Math.min(least, text.search(/[^ \t]/))),
    Infinity,
  );
  const lines = [opening, ...item.body].filter(({ text }) => text !== '');
  return {
    label: content.text.slice(0, colon),
    value: [opening.text, ...item.body.map(({ text }) => text.slice(indent))].join('\n').replace(/^\n+/, ''),
    section: section?.title,
    range: { start: item.first.start, end: item.last.end },
    labelRange: { start: content.start, end: content.start + colon },
    valueRange: { start: restOfLine(lines[0] ?? opening, 0).start, end: item.last.end },
    lines,
  };
}

/** A fence is a marker only if it opens like one. A marker quoted further down in a fence is text. */
function readMarker(block: Block): Marker | undefined {
  if (block.kind !== 'fence' && block.kind !== 'bare-marker') return undefined;
  const filled = block.body.filter(({ text }) => text !== '');
  const isFence = ({ text }: Line): boolean => /^(?:```|~~~)/.test(text);
  const body = block.kind === 'fence' ? filled : filled.filter((line) => !isFence(line));
  const [head] = body;
  if (!head) return undefined;
  const hasStart = head.text === MARKER_START;
  const end = body.findIndex(({ text }) => text === MARKER_END);
  const opensWithKey = end > 0 && body.slice(0, 2).some((line) => isMarkerKey(readEntry(line).key));
  if (block.kind === 'fence' && !hasStart && !opensWithKey) return undefined;
  const [opener, closer] = [block.first.text, block.last.text];
  const fenced =
    block.kind === 'fence'
      ? block.language === 'text' && block.closed
      : opener === '```text' && closer === '```' && filled.length === body.length + 2;
  return {
    range: { start: block.first.start, end: block.last.end },
    head: rangeOf(head),
    entries: body.slice(hasStart ? 1 : 0, end < 0 ? undefined : end).map(readEntry),
    hasStart,
    hasEnd: end >= 0,
    fenced: fenced && (end < 0 || end === body.length - 1),
  };
}

function readEntry(line: Line): MarkerEntry {
  const content = restOfLine(line, 0);
  const [key = ''] = content.text.split(':', 1);
  const value = restOfLine(content, key.length + 1);
  return {
    key,
    value: value.text,
    range: rangeOf(content),
    keyRange: { start: content.start, end: content.start + key.length },
    valueRange: rangeOf(value),
  };
}

/** The pieces of Markdown that give a Savepoint its structure. Only column 0 starts one, so indented text is inert. */
export type Block = { first: Line; last: Line } & (
  | { kind: 'heading'; level: number; title: string }
  | { kind: 'item'; numbered: boolean; bulletWidth: number; body: Line[] }
  | { kind: 'fence'; language: string; closed: boolean; body: Line[] }
  | { kind: 'bare-marker'; body: Line[] }
  | { kind: 'text' }
);

/** A block, and how many lines follow its first. */
type Reading = [block: Block, further: number];
type Reader = (first: Line, lines: readonly Line[], next: number) => Reading | undefined;

function takeWhile(lines: readonly Line[], from: number, accept: (text: string) => boolean): Line[] {
  const taken: Line[] = [];
  for (let line = lines[from]; line && accept(line.text); line = lines[from + taken.length]) taken.push(line);
  return taken;
}

const withoutBlankEnd = (lines: Line[]): Line[] => lines.slice(0, lines.findLastIndex(({ text }) => text !== '') + 1);

const readHeading: Reader = (first) => {
  const level = /^#{1,6}(?=[ \t])/.exec(first.text)?.[0].length;
  if (level === undefined) return undefined;
  return [{ kind: 'heading', level, title: first.text.slice(level).trim(), first, last: first }, 0];
};

const readItem: Reader = (first, lines, next) => {
  const bullet = /^(?:-|\d{1,9}[.)])[ \t]/.exec(first.text)?.[0];
  if (bullet === undefined) return undefined;
  const body = withoutBlankEnd(takeWhile(lines, next, (text) => text === '' || /^[ \t]/.test(text)));
  const numbered = !bullet.startsWith('-');
  return [{ kind: 'item', numbered, bulletWidth: bullet.length, body, first, last: body.at(-1) ?? first }, body.length];
};

const readFence: Reader = (first, lines, next) => {
  const fence = /^(?:`{3,}|~{3,})/.exec(first.text)?.[0];
  if (fence === undefined) return undefined;
  const language = first.text.slice(fence.length).trim();
  if (fence.startsWith('`') && language.includes('`')) return undefined;
  const closes = (text: string): boolean => /^ {0,3}(?:`+|~+)$/.test(text) && text.trimStart().startsWith(fence);
  const body = takeWhile(lines, next, (text) => !closes(text));
  const closer = lines[next + body.length];
  const last = closer ?? withoutBlankEnd(body).at(-1) ?? first;
  return [{ kind: 'fence', language, closed: closer !== undefined, body, first, last }, body.length + 1];
};

const readBareMarker: Reader = (first, lines, next) => {
  if (first.text !== MARKER_START || !isMarkerKey(lines[next]?.text.split(':', 1)[0] ?? '')) return undefined;
  const body = takeWhile(lines, next, (text) => /^[A-Z_]+:/.test(text));
  const end = lines[next + body.length];
  if (end?.text === MARKER_END) body.push(end);
  return [{ kind: 'bare-marker', body: [first, ...body], first, last: body.at(-1) ?? first }, body.length];
};

const READERS = [readHeading, readItem, readFence, readBareMarker];

const OWN_LINES = SECTIONS.flatMap(({ title, fields }) => [`## ${title}`, ...fields.map(({ label }) => `- ${label}:`)]);

/**
 * A fence that nobody closed runs to the end of the text, or to the closer of a later one. It is cut short where the
 * Savepoint's own lines go on, so that one slip does not hide them all.
 */
function cutRunaway(block: Block): Reading | undefined {
  if (block.kind !== 'fence') return undefined;
  const { first, body, closed } = block;
  const [fence = ''] = /^`+|^~+/.exec(first.text) ?? [];
  if (closed && !body.some(({ text }) => text.startsWith(fence))) return undefined;
  const at = body.findIndex(
    ({ text }, index) =>
      OWN_LINES.some((own) => text.startsWith(own)) || (text === '```text' && body[index + 1]?.text === MARKER_START),
  );
  if (at < 0) return undefined;
  const held = withoutBlankEnd(body.slice(0, at));
  return [{ ...block, closed: false, body: held, last: held.at(-1) ?? first }, held.length];
}

function readBlocks(lines: readonly Line[]): Block[] {
  const blocks: Block[] = [];
  // Only the first is cut, since each would mean reading the rest of the text again.
  let runaway: Reading | undefined;
  for (let index = 0; index < lines.length; index++) {
    const first = lines[index];
    if (!first?.text) continue;
    let reading: Reading | undefined;
    for (const read of READERS) reading ??= read(first, lines, index + 1);
    if (reading && !runaway) reading = (runaway = cutRunaway(reading[0])) ?? reading;
    blocks.push(reading?.[0] ?? { kind: 'text', first, last: first });
    index += reading?.[1] ?? 0;
  }
  return blocks;
}
