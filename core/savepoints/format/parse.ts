import type { Field, Marker, MarkerEntry, SavepointDocument, Section } from './document';
import { FILES_TO_INSPECT, REQUIRED_READING } from './fields';
import { rangeOf, restOfLine, splitLines, type Line } from './lines';
import { isMarkerKey, MARKER_END, MARKER_START } from './marker';
import { citedDetails, listedPaths } from './mentions';

/** Reads any text, in linear time. What is wrong with it is for the linter to say. */
export function parseSavepoint(text: string): SavepointDocument {
  const lines = splitLines(text);
  const blocks = readBlocks(lines);
  const sections: Section[] = [];
  const fields: Field[] = [];
  const numberedFields: Field[] = [];
  let section: Section | undefined;

  for (const block of blocks) {
    if (block.kind === 'heading' && block.level === 2) {
      section = { title: block.title, heading: rangeOf(block.first), range: rangeOf(block.first) };
      sections.push(section);
    }
    if (section) section.range.end = block.last.end;
    if (block.kind !== 'item') continue;
    const field = readField(block, section);
    if (field) (block.numbered ? numberedFields : fields).push(field);
  }

  const markers = blocks.flatMap((block) => readMarker(block) ?? []);
  const lists = [...numberedFields, ...fields].filter(({ label }) => label === FILES_TO_INSPECT);
  const list = lists.find((field) => field.section === REQUIRED_READING) ?? lists[0];
  const last = blocks.at(-1);
  return {
    text,
    lines,
    sections,
    fields,
    numberedFields,
    marker: markers.at(-1),
    earlierMarkers: markers.slice(0, -1),
    details: blocks.flatMap(proseLines).flatMap(citedDetails),
    filesToInspect: listedPaths(list?.lines ?? []),
    unclosedFence: last?.kind === 'fence' && !last.closed ? rangeOf(last.first) : undefined,
  };
}

function proseLines(block: Block): Line[] {
  if (block.kind === 'item') return [block.first, ...block.body];
  return block.kind === 'text' ? [block.first] : [];
}

function readField(item: Block & { kind: 'item' }, section: Section | undefined): Field | undefined {
  const content = restOfLine(item.first, item.bulletWidth);
  const colon = content.text.search(/:(?:\s|$)/);
  if (colon < 1) return undefined;
  const opening = restOfLine(content, colon + 1);
  const indent = item.body.reduce(
    (least, { text }) => (text === '' ? least : Math.min(least, text.search(/\S/))),
    Infinity,
  );
  const lines = [opening, ...item.body].filter(({ text }) => text !== '');
  return {
    label: content.text.slice(0, colon),
    value: [opening.text, ...item.body.map(({ text }) => text.slice(indent))].join('\n').trim(),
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
  const body = block.body.filter(({ text }) => text !== '');
  const [head] = body;
  if (!head) return undefined;
  const hasStart = head.text === MARKER_START;
  const end = body.findIndex(({ text }) => text === MARKER_END);
  if (!hasStart && !(end > 0 && isMarkerKey(readEntry(head).key))) return undefined;
  return {
    range: { start: block.first.start, end: block.last.end },
    head: rangeOf(head),
    entries: body.slice(hasStart ? 1 : 0, end < 0 ? undefined : end).map(readEntry),
    hasStart,
    hasEnd: end >= 0,
    fenced: block.kind === 'fence' && block.language === 'text' && block.closed && (end < 0 || end === body.length - 1),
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

function readBlocks(lines: readonly Line[]): Block[] {
  const blocks: Block[] = [];
  for (let index = 0; index < lines.length; index++) {
    const first = lines[index];
    if (!first?.text) continue;
    let reading: Reading | undefined;
    for (const read of READERS) reading ??= read(first, lines, index + 1);
    blocks.push(reading?.[0] ?? { kind: 'text', first, last: first });
    index += reading?.[1] ?? 0;
  }
  return blocks;
}
